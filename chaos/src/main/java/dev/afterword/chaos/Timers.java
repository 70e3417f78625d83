package dev.afterword.chaos;

import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.admin.Erasure;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Sets reminders, and then cancels, replaces or erases some: well before their time, or racing the relay for them. */
final class Timers {
    private static final int AT_ONCE = 12;

    private final Outbox outbox;
    private final Progress progress;
    private final Random random;

    Timers(Outbox outbox, Progress progress, long seed) {
        this.outbox = outbox;
        this.progress = progress;
        random = new Random(seed);
    }

    void setAndWithdraw() throws SQLException, InterruptedException {
        Instant due = Instant.now().plusMillis(800);
        List<Draft> reminders = Stream.generate(this::reminder)
                .limit(AT_ONCE)
                .map(draft -> draft.withReplaceKey(keyOf(draft)).withDeliverAt(due))
                .toList();
        outbox.inTransaction(tx -> Ledger.write(tx, outbox.stageAll(tx, reminders), reminders));
        Thread.sleep(random.nextInt(1000));
        List<Long> withdrawn = outbox.fromTransaction(tx -> withdraw(tx, reminders));
        if (Instant.now().isBefore(due)) {
            outbox.inTransaction(tx -> Ledger.setFate(tx, withdrawn, "forbidden"));
        }
    }

    /** A tenant leaves while its events are being delivered and its reminders wait. Its neighbours must lose nothing. */
    void setAndErase() throws SQLException, InterruptedException {
        String tenant = "leaving-" + progress.nextSerial();
        Instant due = Instant.now().plusSeconds(2);
        Draft reminder = reminder().withTenant(tenant).withDeliverAt(due);
        Draft event = Event.TOPICS
                .get(0)
                .message(new Event(progress.nextSerial(), null, 0))
                .withTenant(tenant);
        List<Draft> both = List.of(reminder, event);
        outbox.inTransaction(tx -> {
            Ledger.write(tx, outbox.stageAll(tx, both), both);
            Ledger.setFate(tx, both.stream().map(Timers::serialOf).toList(), "either");
        });
        Thread.sleep(random.nextInt(100));
        outbox.admin().erase(Erasure.ofTenant(tenant));
        if (Instant.now().isBefore(due)) {
            outbox.inTransaction(tx -> Ledger.setFate(tx, List.of(serialOf(reminder)), "forbidden"));
        }
        Thread.sleep(1000);
    }

    /** Cancels a third, replaces a third and leaves a third. Returns the serials of those that need not arrive. */
    private List<Long> withdraw(Connection tx, List<Draft> reminders) throws SQLException {
        var withdrawn = new ArrayList<Long>();
        for (Draft reminder : reminders.subList(0, AT_ONCE / 3)) {
            if (outbox.cancel(tx, Event.REMINDERS, keyOf(reminder))) {
                withdrawn.add(serialOf(reminder));
            }
        }
        for (Draft reminder : reminders.subList(AT_ONCE / 3, AT_ONCE / 3 * 2)) {
            List<Draft> successor = List.of(reminder().withReplaceKey(keyOf(reminder)));
            Ledger.write(tx, outbox.stageAll(tx, successor), successor);
            withdrawn.add(serialOf(reminder));
        }
        Ledger.setFate(tx, withdrawn, "either");
        return withdrawn;
    }

    private Draft reminder() {
        return Event.REMINDERS.message(new Event(progress.nextSerial(), null, 0));
    }

    private static String keyOf(Draft reminder) {
        return "reminder-" + serialOf(reminder);
    }

    private static long serialOf(Draft draft) {
        return ((Event) draft.payload()).serial();
    }
}
