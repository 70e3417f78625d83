package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.Outcome;
import dev.afterword.destination.Delivery;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.client.Result;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Sends one request and turns its reply into an outcome. The status alone decides, so the body is read only up to a
 * limit of size and time.
 */
final class Exchange
        implements Response.BeginListener,
                Response.HeadersListener,
                Response.ContentListener,
                Response.SuccessListener,
                Response.CompleteListener {
    private static final int KEPT_BYTES = 4 << 10;
    private static final int MOST_BYTES = 64 << 10;
    private static final long BODY_NANOS = TimeUnit.SECONDS.toNanos(2);

    /** Requests with this tag have a pool of their own, which stays empty as each closes its connection. */
    private static final String NEW_CONNECTION = "new connection";

    private final Delivery delivery;
    private final Supplier<Request> requests;
    private final Replies replies;
    private final Scheduler timer;
    private final long endsAt;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream(0);
    private long bodyBytes;
    private volatile boolean connected;
    private volatile boolean reused;

    private volatile boolean abandoned;

    /** Kept from the first line, as the client overwrites it when the rest turns out to be malformed. */
    private volatile int status;

    private volatile Scheduler.@Nullable Task bodyDeadline;

    /** The attempt's time runs out at {@code endsAt}, by {@link System#nanoTime}. */
    Exchange(Delivery delivery, Supplier<Request> requests, Replies replies, Scheduler timer, long endsAt) {
        this.delivery = delivery;
        this.requests = requests;
        this.replies = replies;
        this.timer = timer;
        this.endsAt = endsAt;
    }

    /** A delivery that also wants to know the reply, which a success does not otherwise show. */
    interface Observer {
        void replied(int status, String snippet);
    }

    void start() {
        send(requests.get());
    }

    private void send(Request request) {
        delivery.onAbandoned(() -> {
            abandoned = true;
            stop(request);
        });
        if (!abandoned) {
            request.onRequestBegin(this::onConnected).send(this);
        }
    }

    private void onConnected(Request request) {
        connected = true;
        reused = request.getConnection() instanceof Connection connection && connection.getMessagesIn() > 0;
    }

    @Override
    public void onBegin(Response response) {
        status = HttpStatus.isInterim(response.getStatus()) ? 0 : response.getStatus();
    }

    @Override
    public void onHeaders(Response response) {
        if (status == HttpStatus.SWITCHING_PROTOCOLS_101) {
            // The client would keep a connection that no longer speaks HTTP.
            stop(response.getRequest());
        } else if (status != HttpStatus.NO_CONTENT_204
                && !"0".equals(response.getHeaders().get(HttpHeader.CONTENT_LENGTH))) {
            // A slow body must not use up the attempt, whose status is known. A route may allow more than is left.
            long left = endsAt - System.nanoTime();
            long wait = left > 0 ? Math.min(BODY_NANOS, left / 2) : BODY_NANOS;
            bodyDeadline = timer.schedule(() -> stop(response.getRequest()), wait, TimeUnit.NANOSECONDS);
        }
    }

    @Override
    public void onContent(Response response, ByteBuffer content) {
        bodyBytes += content.remaining();
        var kept = new byte[Math.min(content.remaining(), KEPT_BYTES - body.size())];
        content.get(kept);
        body.writeBytes(kept);
        if (bodyBytes > MOST_BYTES) {
            stop(response.getRequest());
        }
    }

    @Override
    public void onSuccess(Response response) {
        // A receiver that refuses early, as with 413, may never read the rest of the request.
        if (!HttpStatus.isSuccess(status)) {
            stop(response.getRequest());
        }
    }

    @Override
    public void onComplete(Result result) {
        Scheduler.Task deadline = bodyDeadline;
        if (deadline != null) {
            deadline.cancel();
        }
        if (status != 0) {
            if (delivery instanceof Observer observer) {
                observer.replied(status, replies.snippet(body.toString(UTF_8)));
            }
            delivery.complete(replies.answered(status, result.getResponse().getHeaders(), body));
        } else if (reused) {
            sendOnNewConnection();
        } else {
            Throwable failure = Objects.requireNonNullElseGet(result.getFailure(), IOException::new);
            delivery.complete(
                    !connected || isHandshake(failure)
                            ? Outcome.unreachable(replies.cannotReach(failure))
                            : replies.unanswered(failure));
        }
    }

    // The receiver may have closed the pooled connection just as it was taken, which is not the message's fault.
    private void sendOnNewConnection() {
        if (!abandoned) {
            Request again = requests.get().tag(NEW_CONNECTION).headers(all -> all.put(HttpHeader.CONNECTION, "close"));
            new Exchange(delivery, requests, replies, timer, endsAt).send(again);
        }
    }

    private static boolean isHandshake(Throwable failure) {
        return failure instanceof SSLHandshakeException || failure.getCause() instanceof SSLHandshakeException;
    }

    private static void stop(Request request) {
        var unused = request.abort(new CancellationException("The reply is no longer wanted"));
    }
}
