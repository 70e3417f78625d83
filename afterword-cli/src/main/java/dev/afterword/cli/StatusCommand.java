package dev.afterword.cli;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Status;
import dev.afterword.destination.Downstream;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Show lag, backlog and dead letters for each queue. Needs no live relay.")
final class StatusCommand extends DatabaseCommand {
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    @Option(names = "--max-lag", paramLabel = "DURATION", description = "Exit 1 if a queue's lag is over this.")
    @Nullable
    Duration maxLag;

    @Option(names = "--max-dead", paramLabel = "N", description = "Exit 1 if a queue has more dead letters than this.")
    @Nullable
    Long maxDead;

    @Option(
            names = "--watch",
            arity = "0..1",
            fallbackValue = "2s",
            paramLabel = "INTERVAL",
            description = "Show it again every 2s, or at this interval, until stopped.")
    @Nullable
    Duration watch;

    @Option(names = "--json", description = "Print JSON; with --watch, one line each time.")
    boolean json;

    StatusCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) throws InterruptedException {
        if (maxDead != null && maxDead < 0) {
            throw new IllegalArgumentException("--max-dead must be 0 or more");
        }
        if (watch != null && watch.toMillis() < 100) {
            throw new IllegalArgumentException("--watch must be at least 100ms");
        }
        boolean fine = show(session.admin().status());
        // The check also flushes, and ends the watch when its reader has gone.
        while (watch != null && !terminal.out().checkError()) {
            Thread.sleep(watch.toMillis());
            try {
                fine = show(session.admin().status());
            } catch (AfterwordException e) {
                terminal.error(String.valueOf(e.getMessage()));
            }
        }
        return fine ? Main.FINE : Main.FAILED;
    }

    private boolean show(Status status) {
        List<String> crossed = new ArrayList<>();
        status.watchedQueues().forEach(queue -> check(queue, crossed));
        status.slots().forEach(slot -> check(slot, crossed));
        status.problems().forEach(problem -> crossed.add(problem.toString()));
        if (json) {
            StatusView.json(status).with("crossed", crossed.stream()).print(terminal);
        } else {
            if (watch != null) {
                terminal.out().print(terminal.interactive() ? CLEAR_SCREEN : System.lineSeparator());
                terminal.line(Terminal.time(status.at()));
            }
            StatusView.print(status, terminal);
        }
        // The table has shown the problems already.
        crossed.stream().limit(crossed.size() - status.problems().size()).forEach(terminal::note);
        return crossed.isEmpty();
    }

    private void check(Status.Slot slot, List<String> crossed) {
        checkLag("Capture slot " + slot.name() + " has a lag of ", slot.lag(), crossed);
        if (slot.problem() != null) {
            crossed.add("Capture slot " + slot.name() + ": " + slot.problem());
        }
    }

    private void check(Status.QueueStatus queue, List<String> crossed) {
        checkLag(queue.name() + " has a lag of ", queue.lag(), crossed);
        checkDead(queue.name(), queue.dead(), "dead letter", crossed);
        Downstream.Backlog jobs = queue.downstream();
        if (jobs != null) {
            checkLag(queue.name() + " has a job that has waited ", jobs.oldestWaiting(), crossed);
            checkDead(queue.name(), jobs.failed(), "failed job", crossed);
        }
        if (queue.downstreamError() != null && (maxLag != null || maxDead != null)) {
            crossed.add(queue.name() + " has jobs that cannot be checked: " + queue.downstreamError());
        }
    }

    private void checkLag(String subject, Duration lag, List<String> crossed) {
        if (maxLag != null && lag.compareTo(maxLag) > 0) {
            crossed.add(subject + Durations.format(lag) + ", over --max-lag " + Durations.format(maxLag));
        }
    }

    private void checkDead(String queue, long dead, String noun, List<String> crossed) {
        if (maxDead != null && dead > maxDead) {
            crossed.add(queue + " has " + Terminal.count(dead, noun) + ", over --max-dead " + maxDead);
        }
    }
}
