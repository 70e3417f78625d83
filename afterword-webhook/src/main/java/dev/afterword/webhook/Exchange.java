package dev.afterword.webhook;

import dev.afterword.Outcome;
import dev.afterword.destination.Delivery;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.eclipse.jetty.client.Request;
import org.eclipse.jetty.client.Response;
import org.eclipse.jetty.client.Result;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/** One request and its reply. The status decides the outcome; the body is read only so far, and for so long. */
final class Exchange implements Response.Listener {
    private static final int KEPT_BYTES = 4 << 10;
    private static final int MOST_BYTES = 64 << 10;
    private static final long BODY_MILLIS = 2000;

    /** Requests with this tag have a pool of their own, which stays empty as each closes its connection. */
    private static final String NEW_CONNECTION = "new connection";

    private final Delivery delivery;
    private final Supplier<Request> requests;
    private final Replies replies;
    private final Scheduler timer;
    private final ByteArrayOutputStream body = new ByteArrayOutputStream(0);
    private final AtomicLong bodyBytes = new AtomicLong();
    private volatile boolean connected;
    private volatile boolean reused;

    private volatile boolean abandoned;

    /** Kept from the headers, as the client overwrites it when the body turns out to be malformed. */
    private volatile int status;

    private volatile Scheduler.@Nullable Task bodyDeadline;

    Exchange(Delivery delivery, Supplier<Request> requests, Replies replies, Scheduler timer) {
        this.delivery = delivery;
        this.requests = requests;
        this.replies = replies;
        this.timer = timer;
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
    public void onHeaders(Response response) {
        status = response.getStatus();
        if (!"0".equals(response.getHeaders().get(HttpHeader.CONTENT_LENGTH)) && status != 204) {
            bodyDeadline = timer.schedule(() -> stop(response.getRequest()), BODY_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    @Override
    public void onContent(Response response, ByteBuffer content) {
        long read = bodyBytes.addAndGet(content.remaining());
        var kept = new byte[Math.min(content.remaining(), KEPT_BYTES - body.size())];
        content.get(kept);
        body.writeBytes(kept);
        if (read > MOST_BYTES) {
            stop(response.getRequest());
        }
    }

    @Override
    public void onSuccess(Response response) {
        // A receiver that refuses early, as with 413, may never read the rest of the request.
        if (status >= 300) {
            stop(response.getRequest());
        }
    }

    @Override
    public void onComplete(Result result) {
        Scheduler.Task deadline = bodyDeadline;
        if (deadline != null) {
            deadline.cancel();
        }
        if (status >= 200) {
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
            new Exchange(delivery, requests, replies, timer).send(again);
        }
    }

    private static boolean isHandshake(Throwable failure) {
        return failure instanceof SSLHandshakeException || failure.getCause() instanceof SSLHandshakeException;
    }

    private static void stop(Request request) {
        var unused = request.abort(new CancellationException("The reply is no longer wanted"));
    }
}
