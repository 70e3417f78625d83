package dev.afterword.internal.admin;

import dev.afterword.admin.Admin;
import dev.afterword.admin.StoredMessage;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import dev.afterword.internal.RoutePatterns;
import dev.afterword.internal.store.StoreAdmin;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The open senders that an {@link Admin} may look behind, by queue name or pattern. */
record Destinations(Map<String, Sender> senders) {
    private static final int NEWEST_JOBS = 1000;

    Optional<Sender> of(String queue) {
        return RoutePatterns.routeOf(queue, senders.keySet()).map(senders::get);
    }

    Optional<Downstream> behind(String queue) {
        return of(queue).flatMap(sender -> sender.downstream(queue));
    }

    /** A delivered message's job, if that is among the newest that failed behind its destination. */
    Downstream.@Nullable FailedJob failedJobOf(StoredMessage message) {
        try {
            return behind(message.queue())
                    .filter(downstream -> message.status() == StoredMessage.State.COMPLETED)
                    .stream()
                    .flatMap(downstream -> downstream.failed(0, NEWEST_JOBS).stream())
                    .filter(job -> job.id().equals(message.id().toString()))
                    .findFirst()
                    .orElse(null);
        } catch (RuntimeException e) {
            // The message is still worth showing, and status reports the outage.
            return null;
        }
    }

    Stream<String> namedQueues() {
        return senders.keySet().stream().filter(route -> !RoutePatterns.isPattern(route));
    }

    /** The downstream of this queue or, with null, of each that has one. */
    Map<String, Downstream> behind(@Nullable String only, StoreAdmin store) {
        Stream<String> queues = only == null ? namedQueues() : Stream.of(only);
        if (only == null && senders.keySet().stream().anyMatch(RoutePatterns::isPattern)) {
            queues = Stream.concat(queues, store.figures().stream().map(StoreAdmin.Figures::queue));
        }
        var found = new TreeMap<String, Downstream>();
        queues.forEach(queue -> behind(queue).ifPresent(downstream -> found.put(queue, downstream)));
        return found;
    }

    static String describe(Throwable failure) {
        return Texts.clean(
                Objects.requireNonNullElse(failure.getMessage(), failure.toString()), Limits.ERROR_CHARACTERS);
    }
}
