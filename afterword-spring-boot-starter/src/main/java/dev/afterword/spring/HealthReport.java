package dev.afterword.spring;

import dev.afterword.AfterwordException;
import dev.afterword.Relay;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Status;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;

/** What the health indicator says. It is down only for what a restart would mend: a relay whose threads have died. */
record HealthReport(String status, Map<String, Object> details) {
    private static final int MOST_QUEUES = 20;
    private static final List<String> BEST_FIRST = List.of("UP", "UNKNOWN", "DOWN");

    /** Reports on the first outbox, with any others and the messages that were staged too late among its details. */
    record Source(Admins admins, OutboxRelay relay, Transactions transactions) implements Supplier<HealthReport> {
        @Override
        public HealthReport get() {
            var reports = new LinkedHashMap<String, HealthReport>();
            admins.byOutbox().forEach((name, admin) -> reports.put(name, of(admin, relay.health(name))));
            var rest = reports.entrySet().iterator();
            HealthReport report = rest.next().getValue();
            var others = new LinkedHashMap<String, Object>();
            while (rest.hasNext()) {
                var other = rest.next();
                others.put(other.getKey(), other.getValue().details());
                report = report.noBetterThan(other.getValue().status());
            }
            if (!others.isEmpty()) {
                report.details().put("outboxes", others);
            }
            long lost = transactions.refusedAsLate();
            if (lost > 0) {
                report.details().put("stagedTooLate", lost);
                report.details()
                        .putIfAbsent(
                                "error",
                                "Messages were lost, as code staged them after its transaction had ended. The log shows where.");
                return report.noBetterThan("UNKNOWN");
            }
            return report;
        }
    }

    private HealthReport noBetterThan(String other) {
        return BEST_FIRST.indexOf(other) > BEST_FIRST.indexOf(status) ? new HealthReport(other, details) : this;
    }

    private static HealthReport of(Admin admin, Optional<Relay.Health> health) {
        var details = new LinkedHashMap<String, Object>();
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
        status.watchedQueues().stream()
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
