package dev.afterword.internal.schedule;

import dev.afterword.AfterwordException;
import dev.afterword.Draft;
import dev.afterword.JsonCodec;
import dev.afterword.Schedule;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.internal.store.Encoded;
import dev.afterword.internal.store.Store;
import dev.afterword.support.BackgroundLoop;
import dev.afterword.support.BackgroundTask;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Fires a relay's schedules. A tick locks the schedule's row, stages the message and moves the row on in one
 * transaction, so exactly one relay gets it. All times are the database's.
 *
 * <p>During a rolling deploy, relays may disagree about a cron expression. All follow the one in the row, which is that
 * of the relay that started last. If no relay confirms that one any more, a running relay puts its own back.
 */
public final class Scheduler implements BackgroundTask {
    private static final Duration CONFIRM_EVERY = Duration.ofSeconds(30);
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration WHILE_ANOTHER_FIRES = Duration.ofMillis(200);

    private static final String NOW = "select clock_timestamp() as now";
    // A tick that is already due survives a change of the expression.
    private static final String DECLARE = """
            insert into afterword.schedule as s (store, name, cron, zone, target, next_at) values (?, ?, ?, ?, ?, ?)
            on conflict (store, name) do update
            set cron = excluded.cron, zone = excluded.zone, target = excluded.target, declared_at = now(),
                next_at = case when (s.cron, s.zone) = (excluded.cron, excluded.zone) or s.next_at <= now()
                        or s.last_at >= excluded.next_at
                    then s.next_at else excluded.next_at end
            where ? or (s.cron, s.zone) = (excluded.cron, excluded.zone)
                or not (select served from afterword.schedules where store = s.store and name = s.name)
            """;
    private static final String UPCOMING = """
            select name, cron, zone, next_at, clock_timestamp() as now from afterword.schedule
            where store = ? and name = any (?::text[]) order by next_at
            """;
    // A relay that freezes in the middle of a tick must not keep the row from the others.
    private static final String LOCK_IF_DUE = """
            set local idle_in_transaction_session_timeout = '10s';
            select name, cron, zone, next_at, clock_timestamp() as now from afterword.schedule
            where store = ? and name = ? and next_at <= clock_timestamp() for update skip locked
            """;
    private static final String ADVANCE =
            "update afterword.schedule set last_at = ?, last_id = ?::uuid, next_at = ? where store = ? and name = ?";

    private final Database database;
    private final Store store;
    private final String storeName;
    private final JsonCodec json;
    private final Map<String, Schedule> schedules;
    private final BackgroundLoop loop = new BackgroundLoop("scheduling", this::step).stuckAfter(TIMEOUT.dividedBy(3));
    private long confirmedAt;

    public Scheduler(Database database, Store store, JsonCodec json, Collection<Schedule> schedules) {
        this.database = database.withTimeout(TIMEOUT);
        this.store = store;
        this.json = json;
        this.schedules = schedules.stream().collect(Collectors.toMap(Schedule::name, schedule -> schedule));
        storeName = Objects.requireNonNullElse(store.table(), "");
    }

    /** A schedule's row, and the time at which it was read. */
    private record Row(String name, String cron, String zone, Instant nextAt, Instant now) {
        static final Sql.Row<Row> READER = row -> new Row(
                row.getString("name"),
                row.getString("cron"),
                row.getString("zone"),
                Sql.instant(row, "next_at"),
                Sql.instant(row, "now"));

        Duration untilDue() {
            return Duration.between(now, nextAt);
        }
    }

    @Override
    public void start() {
        prepare();
        loop.start();
    }

    @Override
    public void catchUp() {
        prepare();
        fireDue();
    }

    @Override
    public @Nullable Problem problem() {
        return loop.problem();
    }

    @Override
    public void close() {
        loop.close();
    }

    /** Stages each message and rolls that back, so that one which the store refuses fails now and not at night. */
    private void prepare() {
        Migrations.OUTBOX.check(database);
        database.transaction(tx -> {
            var before = tx.setSavepoint();
            for (Schedule schedule : schedules.values()) {
                stage(tx, schedule, Instant.EPOCH);
            }
            tx.rollback(before);
            return true;
        });
        declare(true);
    }

    private void declare(boolean overrule) {
        Instant now = database.query(NOW, row -> Sql.instant(row, "now")).get(0);
        for (Schedule schedule : schedules.values()) {
            database.transaction(tx -> Sql.run(
                    tx,
                    database.sql(DECLARE),
                    storeName,
                    schedule.name(),
                    schedule.cron(),
                    schedule.zone().getId(),
                    (schedule.message().published() ? "topic " : "queue ")
                            + schedule.message().queue(),
                    schedule.nextAfter(now),
                    overrule));
        }
        confirmedAt = System.nanoTime();
    }

    private Duration step() {
        if (System.nanoTime() - confirmedAt >= CONFIRM_EVERY.toNanos()) {
            declare(false);
        }
        fireDue();
        Duration wait = upcoming().stream()
                .map(Row::untilDue)
                .findFirst()
                .filter(due -> due.compareTo(CONFIRM_EVERY) < 0)
                .orElse(CONFIRM_EVERY);
        return wait.isNegative() ? WHILE_ANOTHER_FIRES : wait;
    }

    /** One schedule's failure does not hold the others back. */
    private void fireDue() {
        AfterwordException failure = null;
        for (Row row : upcoming()) {
            try {
                if (!row.nextAt.isAfter(row.now)) {
                    database.transaction(tx -> fire(tx, row.name));
                }
            } catch (RuntimeException e) {
                failure = new AfterwordException("Schedule " + row.name + ": " + e.getMessage(), e);
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private boolean fire(Connection tx, String name) throws SQLException {
        List<Row> locked = Sql.query(tx, database.sql(LOCK_IF_DUE), Row.READER, storeName, name);
        for (Row row : locked) {
            Cron cron = Cron.parse(row.cron, ZoneId.of(row.zone));
            Instant tick = cron.latest(row.nextAt, row.now);
            UUID id = stage(tx, Objects.requireNonNull(schedules.get(name)), tick);
            Sql.run(tx, database.sql(ADVANCE), tick, id, cron.nextAfter(tick), storeName, name);
        }
        return !locked.isEmpty();
    }

    private UUID stage(Connection tx, Schedule schedule, Instant tick) throws SQLException {
        // A table of the user's has no place for headers.
        Draft message = store.table() == null ? schedule.messageFor(tick) : schedule.message();
        return store.stage(tx, List.of(Encoded.of(message, Map.of(), null, json)))
                .get(0);
    }

    private List<Row> upcoming() {
        return database.query(
                UPCOMING, Row.READER, storeName, schedules.keySet().toArray(String[]::new));
    }
}
