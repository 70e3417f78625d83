package dev.afterword.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.afterword.AfterwordException;
import dev.afterword.support.Failures;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts alerts. Its URL is a secret, so no error names it. */
final class AlertHook {
    private static final Logger LOG = LoggerFactory.getLogger(Alerts.class);
    private static final Duration DEADLINE = Duration.ofSeconds(10);

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final URI url;

    AlertHook(URI url) {
        this.url = url;
    }

    /** Returns only if the webhook took the alert. */
    void post(Thresholds.Change change) {
        String text = (change.firing() ? "Afterword alert: " : "Afterword recovered: ") + change.text();
        var body = JsonNodeFactory.instance
                .objectNode()
                // Slack reads these three as markup, such as a mention of the whole channel.
                .put("text", text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
                .put("status", change.firing() ? "firing" : "resolved")
                .put("alert", change.kind())
                .put("subject", change.subject());
        var request = HttpRequest.newBuilder(url)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body.toString()));
        if (url.getUserInfo() != null) {
            request.header(
                    "Authorization",
                    "Basic "
                            + Base64.getEncoder()
                                    .encodeToString(url.getUserInfo().getBytes(UTF_8)));
        }
        int status = send(request.build());
        if (status / 100 != 2) {
            throw new AfterwordException("The alerts' webhook answered " + status);
        }
        LOG.info("{}", text);
    }

    // The client's own timeout stops counting once the headers have come.
    private int send(HttpRequest request) {
        var reply = client.sendAsync(request, HttpResponse.BodyHandlers.discarding());
        try {
            return reply.get(DEADLINE.toSeconds(), TimeUnit.SECONDS).statusCode();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AfterwordException("Interrupted while posting an alert", e);
        } catch (ExecutionException | TimeoutException e) {
            throw new AfterwordException("The alerts' webhook cannot be reached: " + Failures.describe(e), e);
        } finally {
            reply.cancel(true);
        }
    }
}
