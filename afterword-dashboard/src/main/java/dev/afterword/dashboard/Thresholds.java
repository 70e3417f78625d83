package dev.afterword.dashboard;

import dev.afterword.admin.Status;
import dev.afterword.destination.Downstream;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Compares a status with the limits, and decides which alerts begin or stop firing. */
record Thresholds(Duration maxLag, long maxDead) {

    /**
     * An alert to announce.
     *
     * @param name holds the limit too, so that watchers with different limits do not take back each other's alerts
     * @param text empty for a change that the receiver need not hear of
     */
    record Change(String name, String kind, String subject, boolean firing, String text) {}

    /** {@code watched} has the alerts that fire, each with whether some watcher with its limit is still there. */
    List<Change> changes(Status status, Map<String, Boolean> watched) {
        Set<String> firing = watched.keySet();
        var states = new ArrayList<Change>();
        for (Status.QueueStatus queue : status.watchedQueues()) {
            states.add(lag("lag", queue.name(), "The lag of ", queue.lag(), hint(queue), firing));
            states.add(count("dead", queue.name(), "Dead letters in ", queue.dead()));
            Downstream.Backlog jobs = queue.downstream();
            if (jobs != null) {
                states.add(lag(
                        "downstream-lag", queue.name(), "The wait of jobs behind ", jobs.oldestWaiting(), "", firing));
                states.add(count("downstream-failed", queue.name(), "Failed jobs behind ", jobs.failed()));
            }
        }
        for (Status.Slot slot : status.slots()) {
            String hint = slot.problem() == null
                    ? " WAL kept for it: " + (slot.retainedBytes() >> 20) + " MiB."
                    : " " + slot.problem();
            states.add(lag("capture", slot.name(), "The lag of the capture slot ", slot.lag(), hint, firing));
        }
        var changes = new ArrayList<>(states);
        changes.removeIf(state -> state.firing == firing.contains(state.name));
        watched.forEach((name, bySomeone) -> {
            if (isOwn(name) || !bySomeone) {
                endOf(name, states).ifPresent(changes::add);
            }
        });
        return changes;
    }

    /** Whether an alert of this name was raised under these limits. */
    boolean isOwn(String name) {
        String[] parts = name.split(" ", 3);
        return parts[1].equals(maxLag.toString()) || parts[1].equals(Long.toString(maxDead));
    }

    /** Ends an alert whose subject is gone, or that was raised under a limit which no watcher has any more. */
    private static Optional<Change> endOf(String name, List<Change> states) {
        String[] parts = name.split(" ", 3);
        String kind = parts[0];
        String subject = parts[2];
        Change now = states.stream()
                .filter(state -> state.kind.equals(kind) && state.subject.equals(subject))
                .findFirst()
                .orElse(null);
        if (now == null) {
            // Another watcher may see behind a destination that this one cannot.
            return Optional.of(new Change(name, kind, subject, false, subject + " has nothing left to deliver."))
                    .filter(change -> !kind.startsWith("downstream"));
        }
        // If the alert fires under the new limit too, that one will tell of the recovery.
        return Optional.of(new Change(name, kind, subject, false, now.firing ? "" : now.text))
                .filter(change -> !now.name.equals(name));
    }

    private Change lag(String kind, String subject, String what, Duration lag, String hint, Set<String> firing) {
        String name = name(kind, maxLag, subject);
        // A lag that hovers at the limit must not fire again and again.
        boolean over =
                lag.compareTo(firing.contains(name) ? maxLag.multipliedBy(4).dividedBy(5) : maxLag) > 0;
        return new Change(
                name,
                kind,
                subject,
                over,
                what + subject + " is " + Durations.format(lag) + (over ? ", over" : ", back within") + " the limit of "
                        + Durations.format(maxLag) + "." + (over ? hint : ""));
    }

    private Change count(String kind, String subject, String what, long count) {
        boolean over = count > maxDead;
        return new Change(
                name(kind, maxDead, subject),
                kind,
                subject,
                over,
                what + subject + ": " + count + (over ? ", over" : ", back within") + " the limit of " + maxDead + ".");
    }

    private static String name(String kind, Object limit, String subject) {
        return kind + " " + limit + " " + subject;
    }

    private static String hint(Status.QueueStatus queue) {
        if (queue.paused()) {
            return " The queue is paused.";
        }
        if (!queue.served()) {
            return " No live relay serves it.";
        }
        return queue.breaker() == null ? " Backlog: " + queue.backlog() + "." : " Its destination cannot be reached.";
    }
}
