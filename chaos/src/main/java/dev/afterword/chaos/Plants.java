package dev.afterword.chaos;

import dev.afterword.testsupport.TestDatabase;
import java.util.List;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Makes one mistake of each kind on purpose, to show that the ledger catches it. */
final class Plants {
    // One forged record for each of the ledger's other checks.
    private static final String FORGE = """
            insert into effect
            (select gen_random_uuid(), 'singly')
            union all (select id, e.queue from effect e join ledger using (id) where key is null and fate = 'owed' limit 1)
            union all (select id, '%s' from ledger where key is null and tenant <> '%s' limit 1)
            union all (select id, 'subscriber.gone' from ledger where key is null and fate = 'owed' limit 1);
            insert into tick values (gen_random_uuid(), 0), (gen_random_uuid(), 0);
            insert into departure values ('subscriber.gone', 0);
            with cancelled as (
                insert into ledger (id, queue, fate) values (gen_random_uuid(), 'reminders', 'forbidden') returning *)
            insert into effect select id, queue from cancelled
            """.formatted(Subscribers.ONE_TENANT, Subscribers.TENANT);

    private boolean toDrop;
    private boolean toHold;
    private @Nullable Arrival dropped;
    private @Nullable Arrival held;

    Plants(boolean planted) {
        toDrop = planted;
        toHold = planted;
    }

    /** Adds the mistakes that the consumer cannot make by itself. */
    static void forgeEffects(DataSource source) {
        TestDatabase.execute(source, FORGE);
    }

    /** What the consumer acts on when this arrives: one message is dropped, and one waits for the next of its key. */
    synchronized List<Arrival> instead(Arrival arrival) {
        if (!arrival.queue().equals(Event.IN_BATCHES.name())) {
            return List.of(arrival);
        }
        if (arrival.equals(dropped) || arrival.equals(held)) {
            return List.of();
        }
        String key = arrival.event().key();
        if (toDrop && key == null) {
            toDrop = false;
            dropped = arrival;
            return List.of();
        }
        if (toHold && key != null) {
            toHold = false;
            held = arrival;
            return List.of();
        }
        if (held != null && Objects.equals(held.event().key(), key)) {
            var swapped = List.of(arrival, held);
            held = null;
            return swapped;
        }
        return List.of(arrival);
    }
}
