package dev.afterword.spring;

import dev.afterword.AfterwordException;
import dev.afterword.Relay;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Status;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What the health indicator says. It is down only for what a restart would mend: a relay whose threads have died. */
record HealthReport(String status, Map<String, Object> details) {
    private static final int MOST_QUEUES = 20;

    static HealthReport of(Admin admin, OutboxRelay relay) {
        var details = new LinkedHashMap<String, Object>();
        Optional<Relay.Health> health = relay.health();
        boolean died = health.isPresent() && !health.get().running();
        details.put("relay", health.isEmpty() ? "none" : died ? "died" : "running");
        health.map(Relay.Health::captureProblem).ifPresent(problem -> details.put("captureProblem", problem));
        // The relay knows of an outage already, and of a database that only reads; asking would wait for the pool.
        String problem = health.map(Relay.Health::databaseProblem).orElse(null);
        if (problem == null) {
            try {
                describe(admin.status(), details);
            } catch (AfterwordException e) {
                problem = String.valueOf(e.getMessage());
            }
        }
        if (problem != null) {
            details.put("error", problem);
        }
        return new HealthReport(died ? "DOWN" : problem == null ? "UP" : "UNKNOWN", details);
    }

    private static void describe(Status status, Map<String, Object> details) {
        var queues = new LinkedHashMap<String, Object>();
        status.queues().stream()
                .sorted(Comparator.comparing(Status.QueueStatus::lag)
                        .thenComparing(Status.QueueStatus::dead)
                        .reversed())
                .limit(MOST_QUEUES)
                .forEach(queue -> queues.put(
                        queue.name(),
                        new TreeMap<>(Map.of(
                                "lagSeconds", seconds(queue.lag()),
                                "backlog", queue.backlog(),
                                "deadLetters", queue.dead(),
                                "paused", queue.paused(),
                                "breakerOpen", queue.breaker() != null))));
        details.put("lagSeconds", seconds(status.lag()));
        details.put("deadLetters", status.dead());
        details.put("queues", queues);
    }

    private static double seconds(Duration span) {
        return span.toMillis() / 1000.0;
    }
}
