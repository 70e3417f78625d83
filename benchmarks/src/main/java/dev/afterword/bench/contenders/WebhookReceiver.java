package dev.afterword.bench.contenders;

import dev.afterword.Message;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import dev.afterword.webhook.Webhook;
import dev.afterword.webhook.WebhookSecret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.Callback;

/** An HTTP server on loopback that records each body and answers 204, and the two ways of sending to it. */
public final class WebhookReceiver {
    /** As many as a relay has in flight by default. */
    private static final int IN_FLIGHT = 32;

    private final URI uri;
    private volatile Arrivals arrivals = new Arrivals();

    public WebhookReceiver() throws Exception {
        var server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        server.setHandler(new Handler.Abstract() {
            @Override
            public boolean handle(Request request, Response response, Callback callback) throws IOException {
                String body = Content.Source.asString(request);
                switch (request.getHttpURI().getPath()) {
                    case "/hang" -> {
                        return true;
                    }
                    case "/fail" -> {
                        Response.writeError(request, response, callback, HttpStatus.INTERNAL_SERVER_ERROR_500);
                        return true;
                    }
                    case "/ignore" -> {}
                    default -> arrivals.record(Payloads.number(body));
                }
                response.setStatus(HttpStatus.NO_CONTENT_204);
                callback.succeeded();
                return true;
            }
        });
        server.start();
        uri = server.getURI();
    }

    /** Requests to {@code hang}, {@code fail} and {@code ignore} under this address are not recorded. */
    URI uri() {
        return uri;
    }

    void expect(Arrivals expected) {
        arrivals = expected;
    }

    /** A relay that sends signed webhooks. */
    public Afterword afterword(Run run) {
        return new Afterword(run).routing((relay, expected) -> {
            arrivals = expected;
            relay.route(Afterword.QUEUE, Webhook.to(uri).signedWith(WebhookSecret.generate()));
        });
    }

    /** The HTTP client that the relay uses, sending unsigned. */
    public Contender bareClient() throws Exception {
        var client = new HttpClient();
        client.start();
        var room = new Semaphore(IN_FLIGHT);
        return new BareClient((payload, id, expected) -> {
            arrivals = expected;
            room.acquire();
            client.POST(uri)
                    .body(new BytesRequestContent(Message.JSON, payload))
                    .send(result -> room.release());
        });
    }
}
