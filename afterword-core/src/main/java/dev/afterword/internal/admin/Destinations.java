package dev.afterword.internal.admin;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.StoredMessage;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import dev.afterword.internal.RoutePatterns;
import dev.afterword.internal.store.StoreAdmin;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.util.Collection;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the open destination of a queue, and the queue behind that destination if it has one. It serves one call of
 * {@link Admin}, during which a destination that has failed is not asked again, as each try could take a timeout.
 */
public final class Destinations {
    private final Map<String, Sender> senders;
    private final IdentityHashMap<Sender, String> failures = new IdentityHashMap<>();

    /** The senders are given by queue name or pattern. */
    Destinations(Map<String, Sender> senders) {
        this.senders = senders;
    }

    /** What a downstream queue answered, or else why it could not. Both are null if there is nothing to ask. */
    record Answer<T>(@Nullable T value, @Nullable String error) {}

    Optional<Sender> of(String queue) {
        return RoutePatterns.routeOf(queue, senders.keySet()).map(senders::get);
    }

    Stream<String> namedQueues() {
        return senders.keySet().stream().filter(route -> !RoutePatterns.isPattern(route));
    }

    /** Asks the queue behind a destination. An outage there is part of the answer, so that it hides nothing else. */
    <T> Answer<T> ask(String queue, Function<Downstream, Optional<T>> question) {
        Sender sender = of(queue).orElse(null);
        if (sender != null && !failures.containsKey(sender)) {
            try {
                return new Answer<>(sender.downstream(queue).flatMap(question).orElse(null), null);
            } catch (RuntimeException e) {
                failures.put(sender, describe(e));
            }
        }
        return new Answer<>(null, failures.get(sender));
    }

    /** Whether a delivered message's job has failed behind its destination. */
    StoredMessage.Job jobOf(StoredMessage message) {
        Answer<Downstream.Details> job = message.status() == StoredMessage.State.COMPLETED
                ? ask(
                        message.queue(),
                        downstream -> Optional.ofNullable(message.rowId())
                                .flatMap(downstream::findFailed)
                                .or(() -> downstream.findFailed(message.id().toString())))
                : new Answer<>(null, null);
        return new StoredMessage.Job(job.value == null ? null : job.value.failure(), job.error);
    }

    /** The downstream of this queue or, with null, of each that has one. */
    Map<String, Downstream> behind(@Nullable String only, StoreAdmin store) {
        Stream<String> queues = only == null ? namedQueues() : Stream.of(only);
        if (only == null && senders.keySet().stream().anyMatch(RoutePatterns::isPattern)) {
            queues = Stream.concat(queues, store.figures().stream().map(StoreAdmin.Figures::queue));
        }
        return behind(queues.toList());
    }

    /** Where several of these queues lead to one downstream, it is listed under the first, so its jobs count once. */
    SortedMap<String, Downstream> behind(Collection<String> queues) {
        var found = new TreeMap<String, Downstream>();
        var addresses = new HashSet<String>();
        for (String queue : new TreeSet<>(queues)) {
            Downstream downstream = ask(queue, Optional::of).value;
            if (downstream != null && addresses.add(downstream.address())) {
                found.put(queue, downstream);
            }
        }
        return found;
    }

    /** For each of the destinations that have failed during this call, its route and the error. */
    Map<String, String> failures() {
        var errors = new TreeMap<String, String>();
        senders.forEach((route, sender) ->
                Optional.ofNullable(failures.get(sender)).ifPresent(error -> errors.put(route, error)));
        return errors;
    }

    void requireNoFailure() {
        failures().forEach((route, error) -> {
            throw new AfterwordException("The jobs behind " + route + " cannot be reached: " + error);
        });
    }

    public static String describe(Throwable failure) {
        return Texts.clean(
                Objects.requireNonNullElse(failure.getMessage(), failure.toString()), Limits.ERROR_CHARACTERS);
    }
}
