package dev.afterword.dashboard.internal;

import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.afterword.admin.Monitor;
import dev.afterword.admin.Status;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The first page: queues, charts and relays. */
final class Overview {
    private static final JsonMapper JSON = new JsonMapper();

    private Overview() {}

    static void show(Request request) {
        Status status = request.admin().status();
        // By whole minutes, so that the troubled come first and healthy rows do not change places at each refresh.
        var queues = status.queues().stream()
                .sorted(Comparator.comparingLong(
                                (Status.QueueStatus queue) -> -queue.lag().toMinutes())
                        .thenComparing(queue -> queue.dead() == 0))
                .toList();
        request.render("overview", Map.of("status", status, "queues", queues));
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

    static void pause(Request request, boolean pause) {
        String queue = Objects.requireNonNullElse(request.field("queue"), "");
        if (pause) {
            request.admin().pause(queue);
        } else {
            request.admin().resume(queue);
        }
        request.redirect("/");
    }
}
