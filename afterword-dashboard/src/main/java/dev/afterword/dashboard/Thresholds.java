package dev.afterword.dashboard;

import dev.afterword.admin.Status;
import dev.afterword.destination.Downstream;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Decides which alerts begin or stop firing. */
record Thresholds(Duration maxLag, long maxDead) {

    /**
     * An alert to announce.
     *
     * @param name holds the limit too, so that watchers with different limits do not take back each other's alerts
     */
    record Change(String name, String kind, String subject, boolean firing, String text) {}

    List<Change> changes(Status status, Set<String> firing) {
        var states = new ArrayList<Change>();
        for (Status.QueueStatus queue : status.queues()) {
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
        states.addAll(vanished(states, firing));
        return states.stream()
                .filter(state -> state.firing != firing.contains(state.name))
                .toList();
    }

    // Not the downstream kinds: another watcher may see behind a destination that this one cannot.
    private List<Change> vanished(List<Change> states, Set<String> firing) {
        var unseen = new TreeSet<>(firing);
        states.forEach(state -> unseen.remove(state.name));
        var gone = new ArrayList<Change>();
        Map.<String, Object>of("lag", maxLag, "capture", maxLag, "dead", maxDead)
                .forEach((kind, limit) -> {
                    String prefix = name(kind, limit, "");
                    unseen.stream()
                            .filter(name -> name.startsWith(prefix))
                            .map(name -> name.substring(prefix.length()))
                            .forEach(subject -> gone.add(new Change(
                                    prefix + subject,
                                    kind,
                                    subject,
                                    false,
                                    subject + " has nothing left to deliver.")));
                });
        return gone;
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
