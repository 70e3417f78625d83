package dev.afterword.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.afterword.AfterwordException;
import dev.afterword.admin.AlertLog;
import dev.afterword.support.Failures;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts alerts to the user's webhook. Its URL is a secret, so no error names it. */
final class AlertHook {
    private static final Logger LOG = LoggerFactory.getLogger(Alerts.class);
    private static final Duration DEADLINE = Duration.ofSeconds(45);
    private static final Duration LATE = Duration.ofMinutes(2);
    private static final ObjectMapper JSON = new ObjectMapper();

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final URI url;

    AlertHook(URI url) {
        this.url = url;
    }

    /** What is kept of a change until it has been posted. */
    static String body(Thresholds.Change change) {
        if (change.text().isEmpty()) {
            return "";
        }
        String text = (change.firing() ? "Afterword alert: " : "Afterword recovered: ") + change.text();
        return JSON.createObjectNode()
                // Slack reads these three as markup, such as a mention of the whole channel.
                .put("text", text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
                .put("status", change.firing() ? "firing" : "resolved")
                .put("alert", change.kind())
                .put("subject", change.subject())
                .toString();
    }

    /** Tells this webhook's alerts from another's in the database, without storing its URL. */
    String receiverName() {
        return UUID.nameUUIDFromBytes(url.toString().getBytes(UTF_8)).toString();
    }

    /** Returns only if the webhook took the notice. */
    void post(AlertLog.Notice notice) {
        ObjectNode body = parse(notice.body());
        String at = notice.at().truncatedTo(ChronoUnit.SECONDS).toString();
        boolean late = notice.at().plus(LATE).isBefore(Instant.now());
        String text = body.path("text").asText() + (late ? " (This was at " + at + ".)" : "");
        body.put("text", text).put("id", notice.id().toString()).put("at", at);
        var request = HttpRequest.newBuilder(url)
                .header("Content-Type", "application/json")
                .header("Idempotency-Key", notice.id().toString())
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

    private static ObjectNode parse(String body) {
        try {
            return JSON.readValue(body, ObjectNode.class);
        } catch (JsonProcessingException e) {
            throw new AfterwordException("A stored alert is not JSON", e);
        }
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
