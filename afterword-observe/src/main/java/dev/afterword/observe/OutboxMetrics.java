package dev.afterword.observe;

import static java.util.Objects.requireNonNull;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Status;
import dev.afterword.admin.Status.QueueStatus;
import dev.afterword.destination.Downstream;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Gauges for every queue in the store, served or not. They are read from the database when they are scraped, so they
 * are right when no relay runs. While it cannot be read they are NaN, and {@code afterword.store.up} is 0. Thread-safe.
 */
public final class OutboxMetrics implements MeterBinder, AutoCloseable {
    private static final String SECONDS = "seconds";
    private static final List<Figure<QueueStatus>> OF_QUEUES = List.of(
            new Figure<>("lag", SECONDS, "Age of the oldest undelivered message", queue -> seconds(queue.lag())),
            new Figure<>("backlog", null, "Messages that are due and undelivered", QueueStatus::backlog),
            new Figure<>("delayed", null, "Messages that are not due yet", QueueStatus::delayed),
            new Figure<>("dead.letters", null, "Dead letters", QueueStatus::dead),
            new Figure<>("held", null, "Messages behind a dead letter of their key", QueueStatus::held),
            new Figure<>("paused", null, "1 if the queue is paused", queue -> flag(queue.paused())),
            new Figure<>("served", null, "1 if a live relay has a route for it", queue -> flag(queue.served())));
    private static final List<Figure<Downstream.Backlog>> OF_DOWNSTREAMS = List.of(
            new Figure<>("downstream.lag", SECONDS, "Age of the oldest waiting job", b -> seconds(b.oldestWaiting())),
            new Figure<>("downstream.backlog", null, "Jobs that wait for a worker", Downstream.Backlog::waiting),
            new Figure<>("downstream.failed", null, "Jobs whose attempts ran out", Downstream.Backlog::failed));
    private static final List<Figure<Status.Slot>> OF_SLOTS = List.of(
            new Figure<>("slot.lag", SECONDS, "How far capture is behind", slot -> seconds(slot.lag())),
            new Figure<>("slot.lag.bytes", null, "WAL that capture has not confirmed", Status.Slot::lagBytes),
            new Figure<>("slot.retained", "bytes", "WAL that the server keeps for it", Status.Slot::retainedBytes),
            new Figure<>("slot.active", null, "1 if a relay reads the slot", slot -> flag(slot.active())));

    private final StatusReader reader;
    private final StatusReader storeAlone;
    private final Map<Subject, List<Meter>> meters = new HashMap<>();
    private final Set<MeterRegistry> registries = new HashSet<>();
    private boolean closed;

    private record Figure<T>(String name, @Nullable String unit, String description, ToDoubleFunction<T> value) {}

    /** What a group of gauges is about, in one registry. */
    private record Subject(MeterRegistry registry, List<?> figures, String name) {}

    private OutboxMetrics(Admin admin) {
        reader = new StatusReader(admin, this::register);
        storeAlone = new StatusReader(admin.withSenders(Map::of), reading -> {});
    }

    /** Give it {@link Admin#withSenders} to also see what waits behind a destination such as BullMQ. */
    public static OutboxMetrics of(Admin admin) {
        return new OutboxMetrics(requireNonNull(admin, "The admin is null"));
    }

    /** Registers the gauges, and starts a thread that looks for new queues every ten seconds. */
    @Override
    public void bindTo(MeterRegistry registry) {
        synchronized (this) {
            registries.add(registry);
            meters.put(
                    new Subject(registry, List.of(), ""),
                    List.of(Gauge.builder("afterword.store.up", () -> flag(current() != null))
                            .description("1 if the outbox could be read")
                            .register(registry)));
        }
        reader.start();
        StatusReader.Reading reading = current();
        if (reading != null) {
            register(reading);
        }
    }

    /** Call it just before a scrape to have even the newest queues in it. It waits for at most four seconds. */
    public void refresh() {
        current();
    }

    // A silent Redis holds up the whole status, and must not pass for an outage of the database.
    private StatusReader.@Nullable Reading current() {
        StatusReader.Reading whole = reader.current();
        return whole != null ? whole : storeAlone.current();
    }

    private synchronized void register(StatusReader.Reading reading) {
        if (closed) {
            return;
        }
        var present = new HashSet<Subject>();
        for (MeterRegistry registry : registries) {
            present.add(new Subject(registry, List.of(), ""));
            reading.queues().forEach((name, queue) -> {
                present.add(gauges(
                        registry, OF_QUEUES, "queue", name, now -> now.queues().get(name)));
                if (queue.downstream() != null || queue.downstreamError() != null) {
                    present.add(gauges(registry, OF_DOWNSTREAMS, "queue", name, now -> now.downstream(name)));
                }
            });
            for (String name : reading.slots().keySet()) {
                present.add(gauges(
                        registry, OF_SLOTS, "slot", name, now -> now.slots().get(name)));
            }
        }
        removeAllBut(present);
    }

    private <T> Subject gauges(
            MeterRegistry registry,
            List<Figure<T>> figures,
            String tag,
            String name,
            Function<StatusReader.Reading, @Nullable T> find) {
        var subject = new Subject(registry, figures, name);
        meters.computeIfAbsent(
                subject,
                absent -> figures.stream()
                        .<Meter>map(figure -> Gauge.builder("afterword." + figure.name(), () -> value(figure, find))
                                .tag(tag, name)
                                .baseUnit(figure.unit())
                                .description(figure.description())
                                .register(registry))
                        .toList());
        return subject;
    }

    private <T> double value(Figure<T> figure, Function<StatusReader.Reading, @Nullable T> find) {
        StatusReader.Reading reading = current();
        T found = reading == null ? null : find.apply(reading);
        return found == null ? Double.NaN : figure.value().applyAsDouble(found);
    }

    private void removeAllBut(Set<Subject> present) {
        for (Subject subject : List.copyOf(meters.keySet())) {
            if (!present.contains(subject)) {
                requireNonNull(meters.remove(subject)).forEach(subject.registry()::remove);
            }
        }
    }

    /** Ends the thread and removes the gauges. */
    @Override
    public synchronized void close() {
        closed = true;
        reader.close();
        storeAlone.close();
        removeAllBut(Set.of());
    }

    private static double seconds(Duration span) {
        return span.toMillis() / 1000.0;
    }

    private static double flag(boolean value) {
        return value ? 1 : 0;
    }
}
