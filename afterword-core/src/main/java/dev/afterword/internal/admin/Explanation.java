package dev.afterword.internal.admin;

import dev.afterword.admin.StoredMessage;
import dev.afterword.destination.Downstream;
import dev.afterword.internal.store.StoreAdmin;
import dev.afterword.support.Texts;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Answers "why is this not delivered?" in one sentence. */
record Explanation(StoreAdmin.Found found, LiveRelays live, Instant now, StoredMessage.Job job) {
    private static final int ERROR_CHARACTERS = 200;

    String sentence() {
        StoredMessage message = found.message();
        String text = switch (message.status()) {
            case COMPLETED -> "it was delivered" + finished() + jobFailure();
            case DISCARDED -> "it was discarded" + finished() + " and will not be sent";
            case CANCELLED -> "it was cancelled or replaced" + finished() + " and will not be sent";
            case UNROUTED -> "it was published to " + message.topic() + ", which had no subscriber for it";
            case FAILED -> dead();
            case PROCESSING -> waiting(behind(), claimed());
            case PENDING -> waiting(behind().or(this::notDue), "it is due, and waits its turn in the queue");
        };
        return Character.toUpperCase(text.charAt(0)) + text.substring(1) + ".";
    }

    private String dead() {
        int attempts = found.message().attempts();
        return "it became a dead letter" + finished() + " after " + attempts
                + (attempts == 1 ? " attempt" : " attempts")
                + error() + ", and rests until someone replays or discards it"
                + (found.blocksKey() ? "; until then it blocks its key" + holding() : "");
    }

    private String holding() {
        long holds = found.message().holds();
        return holds == 0 ? "" : ", and holds " + holds + (holds == 1 ? " later message" : " later messages");
    }

    private String claimed() {
        Instant leaseEnd = found.readyAt();
        return "a relay is sending it now"
                + (leaseEnd == null ? "" : "; if that relay has died, another takes over at " + time(leaseEnd));
    }

    // What holds this message, and then what holds its whole queue: fixing one alone would not deliver it.
    private String waiting(Optional<String> own, String otherwise) {
        List<String> reasons = Stream.concat(own.stream(), obstacles()).toList();
        String queue = found.message().queue();
        return reasons.isEmpty()
                ? live.rate(queue)
                        .map(rate -> "it waits its turn, as " + queue + " is rate-limited to " + rate)
                        .orElse(otherwise)
                : String.join("; ", reasons);
    }

    private Optional<String> behind() {
        return Optional.ofNullable(found.behind())
                .map(ahead -> "it is behind message " + ahead.id() + " of its key"
                        + (ahead.status() == StoredMessage.State.FAILED
                                ? ", a dead letter that blocks the key until someone replays or discards it"
                                : ", which must be delivered first"));
    }

    private Optional<String> notDue() {
        Instant ready = found.readyAt();
        if (ready != null && !now.isBefore(ready)) {
            return Optional.empty();
        }
        if (found.retrying()) {
            // A table of the user's own has no place for the time.
            return Optional.of("it is retried " + (ready == null ? "when its backoff ends," : "at " + time(ready))
                    + " after a failed attempt" + error());
        }
        return Optional.ofNullable(ready).map(due -> "it is not due until " + time(due));
    }

    private String jobFailure() {
        Downstream.FailedJob failed = job.failure();
        if (failed != null) {
            return ", but its job failed behind the destination at " + time(failed.failedAt()) + " ("
                    + brief(failed.error()) + "), and rests until someone replays it";
        }
        return job.unknown() == null
                ? ""
                : ", but whether its job has failed since cannot be checked (" + brief(job.unknown()) + ")";
    }

    private Stream<String> obstacles() {
        String queue = found.message().queue();
        return Stream.of(
                        Optional.ofNullable(live.pauses().get(queue))
                                .map(pause -> "the queue " + queue + " was paused at " + time(pause.at()) + " by "
                                        + brief(pause.by())),
                        Optional.of("no live relay serves the queue " + queue).filter(text -> !live.serves(queue)),
                        live.breaker(queue)
                                .map(error -> "the breaker of " + queue
                                        + " is open, as its destination cannot be reached (" + brief(error) + ")"))
                .flatMap(Optional::stream);
    }

    private String finished() {
        Instant at = found.message().finishedAt();
        return at == null ? "" : " at " + time(at);
    }

    private String error() {
        String error = found.message().error();
        return error == null ? "" : " (" + brief(error) + ")";
    }

    private static String brief(String text) {
        return Texts.clean(text, ERROR_CHARACTERS);
    }

    private static String time(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
