package dev.afterword.cli;

import dev.afterword.admin.Status;
import dev.afterword.destination.Downstream;
import dev.afterword.support.Durations;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/** Prints a status, as tables for people or as JSON for scripts. */
final class StatusView {
    private StatusView() {}

    static void print(Status status, Terminal terminal) {
        if (status.queues().isEmpty()) {
            terminal.line("No queue has held a message yet.");
        } else {
            var table = new Table("QUEUE", "LAG", "BACKLOG", "DELAYED", "DEAD", "HELD", "SENT/MIN", "STATE");
            status.queues()
                    .forEach(queue -> table.row(
                            queue.name(),
                            queue.lag(),
                            queue.backlog(),
                            queue.delayed(),
                            queue.dead(),
                            queue.held(),
                            queue.sentLastMinute(),
                            state(queue)));
            table.print(terminal);
        }
        printJobs(status, terminal);
        printTopics(status, terminal);
        printSchedules(status, terminal);
        terminal.line("");
        for (Status.Slot slot : status.slots()) {
            String state = slot.name() + ": " + (slot.active() ? "being read, " : "NOT being read, ")
                    + Durations.format(slot.lag());
            terminal.line(
                    slot.polled()
                            ? "Capture " + state + " behind."
                            : "Capture slot " + state + " and "
                                    + FileUtils.byteCountToDisplaySize(slot.lagBytes()) + " behind, holding "
                                    + FileUtils.byteCountToDisplaySize(slot.retainedBytes()) + " of WAL.");
        }
        terminal.line(relays(status));
        status.problems().forEach(problem -> terminal.line(problem.toString()));
    }

    static Json json(Status status) {
        return new Json()
                .with("at", status.at())
                .with("lag_seconds", status.lag())
                .with("dead", status.dead())
                .with("queues", status.queues().stream().map(StatusView::json))
                .with("subscriptions", status.subscribers().stream().map(StatusView::json))
                .with("unrouted", status.unrouted())
                .with("schedules", status.schedules().stream().map(StatusView::json))
                .with(
                        "relays",
                        !status.relaysKnown()
                                ? null
                                : status.relays().stream()
                                        .map(relay -> new Json()
                                                .with("id", relay.id())
                                                .with("name", relay.name())
                                                .with("started_at", relay.startedAt())
                                                .with("routes", relay.routes().stream())))
                .with(
                        "problems",
                        status.problems().stream()
                                .map(problem -> new Json()
                                        .with("relay", problem.relay())
                                        .with("step", problem.step())
                                        .with("error", problem.error())
                                        .with("seconds", problem.duration())))
                .with(
                        "slots",
                        status.slots().stream()
                                .map(slot -> new Json()
                                        .with("name", slot.name())
                                        .with("active", slot.active())
                                        .with("problem", slot.problem())
                                        .with("lag_seconds", slot.lag())
                                        .with("lag_bytes", slot.lagBytes())
                                        .with("retained_bytes", slot.retainedBytes())));
    }

    private static Json json(Status.QueueStatus queue) {
        Downstream.Backlog jobs = queue.downstream();
        return new Json()
                .with("queue", queue.name())
                .with("lag_seconds", queue.lag())
                .with("backlog", queue.backlog())
                .with("delayed", queue.delayed())
                .with("dead", queue.dead())
                .with("held", queue.held())
                .with("blocked_keys", queue.blockedKeys())
                .with("sent_last_minute", queue.sentLastMinute())
                .with("paused", queue.paused())
                .with("paused_by", queue.pausedBy())
                .with("breaker", queue.breaker())
                .with("served", queue.served())
                .with(
                        "jobs",
                        jobs == null
                                ? null
                                : new Json()
                                        .with("waiting", jobs.waiting())
                                        .with("oldest_waiting_seconds", jobs.oldestWaiting())
                                        .with("failed", jobs.failed()))
                .with("jobs_error", queue.downstreamError());
    }

    private static void printJobs(Status status, Terminal terminal) {
        if (status.queues().stream().allMatch(queue -> queue.downstream() == null)) {
            return;
        }
        var table = new Table("BULLMQ JOBS OF", "OLDEST WAITING", "WAITING", "FAILED");
        for (Status.QueueStatus queue : status.queues()) {
            Downstream.Backlog jobs = queue.downstream();
            if (jobs != null) {
                table.row(queue.name(), jobs.oldestWaiting(), jobs.waiting(), jobs.failed());
            }
        }
        terminal.line("");
        table.print(terminal);
    }

    private static void printTopics(Status status, Terminal terminal) {
        if (!status.subscribers().isEmpty()) {
            var table = new Table("TOPIC", "SUBSCRIBER", "TENANT", "");
            status.subscribers()
                    .forEach(one ->
                            table.row(one.pattern(), one.queue(), one.tenant(), one.catchingUp() ? "catching up" : ""));
            terminal.line("");
            table.print(terminal);
        }
        if (!status.unrouted().isEmpty()) {
            var table = new Table("TOPIC", "MESSAGES WITH NO SUBSCRIBER");
            status.unrouted().forEach((topic, count) -> table.row(topic, count));
            terminal.line("");
            table.print(terminal);
        }
    }

    private static void printSchedules(Status status, Terminal terminal) {
        if (!status.schedules().isEmpty()) {
            var table = new Table("SCHEDULE", "CRON", "ZONE", "TO", "LAST", "NEXT", "");
            status.schedules()
                    .forEach(one -> table.row(
                            one.name(),
                            one.cron(),
                            one.zone(),
                            one.target(),
                            one.last(),
                            one.next(),
                            one.overdue() ? "overdue" : ""));
            terminal.line("");
            table.print(terminal);
        }
    }

    private static Json json(Status.Subscriber subscriber) {
        return new Json()
                .with("queue", subscriber.queue())
                .with("pattern", subscriber.pattern())
                .with("tenant", subscriber.tenant())
                .with("catching_up", subscriber.catchingUp());
    }

    private static Json json(Status.ScheduleStatus schedule) {
        return new Json()
                .with("name", schedule.name())
                .with("cron", schedule.cron())
                .with("zone", schedule.zone())
                .with("target", schedule.target())
                .with("last_at", schedule.last())
                .with("next_at", schedule.next())
                .with("overdue", schedule.overdue());
    }

    private static String state(Status.QueueStatus queue) {
        String state = Stream.of(
                        queue.paused() ? "paused by " + queue.pausedBy() : "",
                        queue.breaker() != null ? "breaker open: " + queue.breaker() : "",
                        queue.served() ? "" : "no relay serves it",
                        queue.blockedKeys() > 0
                                ? Terminal.count(queue.blockedKeys(), "key") + " blocked by a dead letter"
                                : "",
                        queue.downstreamError() != null ? "jobs unknown: " + queue.downstreamError() : "")
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
        return state.isEmpty() ? "active" : state;
    }

    private static String relays(Status status) {
        if (!status.relaysKnown()) {
            return "Relays are not listed without Afterword's schema.";
        }
        return status.relays().isEmpty()
                ? "No relay is running."
                : status.relays().stream()
                        .map(Status.LiveRelay::name)
                        .collect(Collectors.joining(", ", "Live relays: ", ""));
    }
}
