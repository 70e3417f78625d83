package dev.afterword.demo;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import dev.afterword.admin.StoredMessage.State;
import dev.afterword.support.Durations;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** The failures that an outbox exists for. Each returns the id of its message, once that is delivered. */
final class Drills {
    static final Duration TIMEOUT = Duration.ofSeconds(60);

    private static final Duration LOOK_EVERY = Duration.ofMillis(50);
    // Locking the view locks the tables behind it. It does not wait, so it cannot deadlock with the relay.
    private static final String HOLD_WRITES = "lock table afterword.messages in exclusive mode nowait";
    private static final String LOCK_NOT_AVAILABLE = "55P03";
    // The server would finish a dead client's statement once the lock is free; a crash a moment earlier sends none.
    private static final String DROP_HELD_WRITES = """
            select pg_terminate_backend(pid, 10000) from pg_stat_activity
            where datname = current_database() and application_name = 'afterword'
            """;

    private final Business business;
    private final DataSource database;
    private final Consumer<String> say;

    Drills(Business business, DataSource database, Consumer<String> say) {
        this.business = business;
        this.database = database;
        this.say = say;
    }

    UUID ordinaryOrder() throws IOException, InterruptedException {
        return delivered(business.order());
    }

    UUID crashBeforeSending() throws IOException, InterruptedException {
        business.kill(Child.Role.RELAY);
        UUID id = business.order();
        business.kill(Child.Role.SHOP);
        expect(id, State.PENDING);
        say.accept("outbox   nothing runs and nothing was sent, but the message is in the database, pending");
        business.start();
        return delivered(id);
    }

    UUID crashBeforeRecording() throws IOException, InterruptedException {
        var killed = new AtomicBoolean();
        business.printer().interruptNextAnswer(exchange -> {
            try (Connection hold = database.getConnection()) {
                holdWrites(hold);
                Printer.answerOk(exchange);
                say.accept("printer  answers 200, while the demo holds the relay's writes back");
                business.kill(Child.Role.RELAY);
                Ledger.update(hold, DROP_HELD_WRITES);
                hold.rollback();
            }
            killed.set(true);
        });
        UUID id = business.order();
        await("the relay to be killed", killed::get);
        expect(id, State.PROCESSING, State.PENDING);
        say.accept("outbox   the ticket is printed, but that was never recorded; the lease runs out");
        business.start();
        return delivered(id);
    }

    UUID receiverKeepsFailing() throws IOException, InterruptedException {
        business.printer().hasPaper(false);
        UUID id = business.order();
        await("the dead letter", () -> message(id).status() == State.FAILED);
        StoredMessage dead = message(id);
        if (!Objects.equals(dead.lastStatusCode(), 500)
                || !String.valueOf(dead.error()).contains(Printer.OUT_OF_PAPER)) {
            throw new AfterwordException("the dead letter lacks the printer's answer");
        }
        say.accept("outbox   a dead letter after " + dead.attempts() + " attempts, with status " + dead.lastStatusCode()
                + ": " + dead.error());
        business.printer().hasPaper(true);
        say.accept("operator loads paper, and replays it: afterword replay " + id);
        business.admin().replay(Selection.deadLetters().withId(id), Replay.DEFAULT);
        return delivered(id);
    }

    private static void holdWrites(Connection hold) throws SQLException {
        hold.setAutoCommit(false);
        while (true) {
            try {
                Ledger.update(hold, HOLD_WRITES);
                return;
            } catch (SQLException e) {
                if (!LOCK_NOT_AVAILABLE.equals(e.getSQLState())) {
                    throw e;
                }
                hold.rollback();
            }
        }
    }

    private UUID delivered(UUID id) throws InterruptedException {
        await("the delivery of " + id, () -> message(id).status() == State.COMPLETED);
        say.accept("relay    has recorded the delivery");
        return id;
    }

    private void expect(UUID id, State... states) {
        State state = message(id).status();
        if (!List.of(states).contains(state)) {
            throw new AfterwordException("message " + id + " is " + state + ", not " + states[0]);
        }
    }

    private StoredMessage message(UUID id) {
        return business.admin()
                .show(id)
                .orElseThrow(() -> new AfterwordException("message " + id + " is lost"))
                .message();
    }

    private static void await(String what, BooleanSupplier done) throws InterruptedException {
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        while (!done.getAsBoolean()) {
            if (System.nanoTime() - deadline > 0) {
                throw new AfterwordException("waited " + Durations.format(TIMEOUT) + " in vain for " + what);
            }
            Thread.sleep(LOOK_EVERY.toMillis());
        }
    }
}
