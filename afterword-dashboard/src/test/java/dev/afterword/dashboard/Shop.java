package dev.afterword.dashboard;

import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.admin.Admin;
import dev.afterword.destination.Destination;
import dev.afterword.testsupport.TestDatabase;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** An outbox with a dashboard, and ways to fill and ask them. */
final class Shop implements AfterEachCallback {
    static final String TOKEN = "open-sesame";
    static final String HOSTILE = "<img src=x onerror=\"document.title='hacked'\">";

    private static final HttpClient HTTP = HttpClient.newHttpClient();

    final TestDatabase db = new TestDatabase();
    final Outbox outbox = Outbox.on(db.dataSource());
    final Admin admin = outbox.admin();

    Shop() {
        outbox.migrate();
    }

    static OutboxQueue<String> queue(String name) {
        return OutboxQueue.of(name, String.class);
    }

    Dashboard start(Dashboard.Builder builder) {
        return db.closing(builder.port(0).start());
    }

    Dashboard dashboard() {
        return start(Dashboard.builder(admin).token(TOKEN));
    }

    List<UUID> stage(int count, IntFunction<Draft> draft) {
        return outbox.fromTransaction(tx ->
                outbox.stageAll(tx, IntStream.range(0, count).mapToObj(draft).toList()));
    }

    void drain(String queue, Outcome outcome) {
        Destination destination = () -> batch -> batch.forEach(delivery -> delivery.complete(outcome));
        outbox.relay().route(queue(queue), destination).drain();
    }

    List<UUID> dead(String queue, int count, int status, String snippet) {
        List<UUID> ids = stage(count, i -> queue(queue).message("ticket " + i));
        drain(queue, new Outcome.Rejected("HTTP " + status + ": " + snippet, status));
        return ids;
    }

    long count(String status) {
        return db.count("select count(*) from afterword.messages where status = ?", status);
    }

    /** A GET or, with a form, a POST. */
    static HttpResponse<String> ask(Dashboard dashboard, String path, String form, String... headers) throws Exception {
        return ask(dashboard.port(), path, form, headers);
    }

    static HttpResponse<String> ask(int port, String path, String form, String... headers) throws Exception {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
        if (form != null) {
            request.header("Content-Type", "application/x-www-form-urlencoded")
                    .POST(HttpRequest.BodyPublishers.ofString(form));
        }
        return HTTP.send(
                (headers.length == 0 ? request : request.headers(headers)).build(),
                HttpResponse.BodyHandlers.ofString());
    }

    static HttpResponse<String> script(Dashboard dashboard, String path, String form) throws Exception {
        return ask(dashboard, path, form, "Authorization", "Bearer " + dashboard.token());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        db.close();
    }
}
