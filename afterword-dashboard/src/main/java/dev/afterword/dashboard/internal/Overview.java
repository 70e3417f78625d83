package dev.afterword.dashboard.internal;

import dev.afterword.admin.Status;
import dev.afterword.internal.shared.Watch;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import tools.jackson.databind.json.JsonMapper;

/** The first page: queues, charts and relays. */
final class Overview {
    private Overview() {}

    static void show(Visit visit) {
        Status status = visit.admin().status();
        // By whole minutes, so that the troubled come first and healthy rows do not change places at each refresh.
        var queues = status.queues().stream()
                .sorted(Comparator.comparingLong(
                                (Status.QueueStatus queue) -> -queue.lag().toMinutes())
                        .thenComparing(queue -> queue.dead() == 0))
                .toList();
        visit.render("overview", Map.of("status", status, "queues", queues));
    }

    /** Three columns, as uPlot takes them: epoch seconds, lag in seconds, and messages a second. */
    static void history(Visit visit) {
        Duration span = Durations.parse(Objects.requireNonNullElse(visit.field("span"), "1h"));
        List<Watch.Sample> samples = Watch.of(visit.admin()).history(visit.field("queue"), span);
        visit.context()
                .contentType("application/json")
                .result(JsonMapper.shared()
                        .writeValueAsString(List.of(
                                samples.stream()
                                        .map(sample -> sample.at().getEpochSecond())
                                        .toList(),
                                samples.stream()
                                        .map(sample -> sample.lag().toMillis() / 1000.0)
                                        .toList(),
                                samples.stream()
                                        .map(Watch.Sample::sentPerSecond)
                                        .toList())));
    }

    static void pause(Visit visit, boolean pause) {
        String queue = Objects.requireNonNullElse(visit.field("queue"), "");
        if (pause) {
            visit.admin().pause(queue);
        } else {
            visit.admin().resume(queue);
        }
        visit.redirect("/");
    }
}
