package dev.afterword.dashboard.internal;

import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.afterword.admin.Monitor;
import dev.afterword.admin.Status;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Serves the first page with its queues, charts and relays, and that page's buttons to pause and resume. */
final class Overview {
    private static final JsonMapper JSON = new JsonMapper();

    private Overview() {}

    static void show(Request request) {
        Status status = request.admin().status();
        request.render("overview", Map.of("status", status, "queues", QueueList.of(status, request)));
    }

    /** Three columns, as uPlot takes them: epoch seconds, lag in seconds, and messages a second. */
    static void history(Request request) {
        Duration span = Durations.parse(Objects.requireNonNullElse(request.field("span"), "1h"));
        List<Monitor.Sample> samples = request.admin().monitor().history(request.field("queue"), span);
        request.context()
                .contentType("application/json")
                .result(JSON.valueToTree(List.of(
                                samples.stream()
                                        .map(sample -> sample.at().getEpochSecond())
                                        .toList(),
                                samples.stream()
                                        .map(sample -> sample.lag().toMillis() / 1000.0)
                                        .toList(),
                                samples.stream()
                                        .map(Monitor.Sample::sentPerSecond)
                                        .toList()))
                        .toString());
    }

    static void pause(Request request) {
        String queue = Objects.requireNonNullElse(request.field("queue"), "");
        (request.admin().pause(queue) ? Confirmation.PAUSED : Confirmation.ALREADY_PAUSED)
                .show(request, request.back("/"), queue);
    }

    static void resume(Request request) {
        String queue = Objects.requireNonNullElse(request.field("queue"), "");
        (request.admin().resume(queue) ? Confirmation.RESUMED : Confirmation.NOT_PAUSED)
                .show(request, request.back("/"), queue);
    }
}
