package dev.afterword.test;

import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.Relay;
import dev.afterword.RetryPolicy;
import dev.afterword.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Lets time pass for a test. The database's clock decides what is due and cannot be set, so this moves every stored time
 * back instead. It stops wherever something becomes due and delivers there, so that what a handler stages on the way is
 * delivered on time too.
 */
final class KitClock {
    private static final int MOST_STOPS = 1000;

    /** A schedule that ticks every minute would stop the clock too often, so close ticks are staged at one stop. */
    private static final int MOST_STOPS_FOR_TICKS = 100;

    private static final int MOST_TICKS = 100_000;

    /** The time that the schedules go by. It stands still between calls, so that no real tick falls into a test. */
    private Instant now = Instant.now();

    void set(Instant time) {
        now = time;
    }

    Relay.Drained advance(Duration span, Outbox outbox, KitSchema schema, Deliveries deliveries) {
        Relay.Builder relay = deliveries.relays().get();
        List<RetryPolicy> retries =
                relay.routes().stream().map(route -> route.options().retry()).toList();
        var times = new StoredTimes(schema);
        Instant end = now.plus(span);
        var ticks = new ArrayList<>(ticksUntil(end, relay.schedules()));
        var total = new Relay.Drained(0, 0, 0);
        for (int stops = 0; stops < MOST_STOPS; stops++) {
            Instant beforeDelivery = times.now();
            total = Deliveries.sum(total, deliveries.due());
            if (now.equals(end)) {
                return total;
            }
            Instant soonest = now.plus(span.dividedBy(MOST_STOPS_FOR_TICKS));
            Instant stop = Stream.of(
                            times.untilNextDue(beforeDelivery, retries).map(now::plus),
                            ticks.stream().findFirst().map(tick -> tick.at().isAfter(soonest) ? tick.at() : soonest))
                    .flatMap(Optional::stream)
                    .filter(end::isAfter)
                    .min(Comparator.naturalOrder())
                    .orElse(end);
            times.moveBack(Duration.between(now, stop));
            now = stop;
            stageDueTicks(ticks, outbox, schema.ownTable() != null);
        }
        throw new AssertionError("Messages became due at more than " + MOST_STOPS + " different times. If a handler"
                + " stages its own successor, advance by less.");
    }

    private record Tick(Instant at, Schedule schedule) {}

    private List<Tick> ticksUntil(Instant end, List<Schedule> schedules) {
        List<Tick> ticks = schedules.stream()
                .flatMap(
                        schedule -> Stream.iterate(schedule.nextAfter(now), at -> !at.isAfter(end), schedule::nextAfter)
                                .limit(MOST_TICKS + 1L)
                                .map(at -> new Tick(at, schedule)))
                .sorted(Comparator.comparing(Tick::at))
                .toList();
        if (ticks.size() > MOST_TICKS) {
            throw new AssertionError("The schedules would tick more than " + MOST_TICKS + " times. Advance by less.");
        }
        return ticks;
    }

    // A table of the user's own has no headers, so there a tick does not say its time.
    private void stageDueTicks(List<Tick> ticks, Outbox outbox, boolean ownTable) {
        List<Tick> due = ticks.subList(0, (int)
                ticks.stream().takeWhile(tick -> !tick.at().isAfter(now)).count());
        List<Draft> messages = due.stream()
                .map(tick ->
                        ownTable ? tick.schedule().message() : tick.schedule().messageFor(tick.at()))
                .toList();
        outbox.inTransaction(tx -> outbox.stageAll(tx, messages));
        due.clear();
    }
}
