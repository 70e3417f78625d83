package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.GuardedTransaction;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.inbox.InboxPruner;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import javax.sql.DataSource;

/**
 * Makes an effect happen once, however often its event arrives, by recording the event's id in the effect's own
 * transaction. It needs no outbox and no relay. Thread-safe: make one, and share it.
 *
 * <p>While in use it deletes ids older than its memory, about once a minute, on a short-lived thread that borrows a
 * connection.
 */
public final class Inbox {
    private static final String RECORD = "select afterword.first_time(?, ?), " + GuardedTransaction.MARK;
    private static final String SAVEPOINT = "savepoint afterword_inbox; ";
    private static final String RELEASE = "release savepoint afterword_inbox";
    private static final String UNDO = "rollback to savepoint afterword_inbox; " + RELEASE;

    private static final Set<String> NOT_INSTALLED = Set.of("3F000", "42883", "42P01");
    private static final int CONSUMER_CHARACTERS = 200;
    private static final int ID_CHARACTERS = 1_000_000;

    private final Database database;
    private final InboxPruner pruner;
    private final String record;

    private Inbox(Builder builder) {
        database = new Database(builder.source, builder.schema);
        pruner = new InboxPruner(database, builder.memory);
        record = database.sql(RECORD);
    }

    /** An inbox with the default settings. */
    public static Inbox on(DataSource source) {
        return builder(source).build();
    }

    public static Builder builder(DataSource source) {
        return new Builder(source);
    }

    /** The SQL that {@link #migrate} runs on an empty database, for Flyway or Liquibase. */
    public static String migrationSql(String schema) {
        return migrationSql(schema, 0);
    }

    /** The SQL that upgrades an inbox from this version, which is 1 for release 0.1.0, to the current one. */
    public static String migrationSql(String schema, int fromVersion) {
        return Migrations.INBOX.script(schema, fromVersion);
    }

    /** Installs or upgrades the inbox alone, and returns whether there was anything to apply. An outbox includes it. */
    public boolean migrate() {
        return Migrations.INBOX.migrate(database) > 0;
    }

    /**
     * Runs the effect in a new transaction, unless this consumer has had this event. Of two racing copies, one waits
     * for the other. If this returns, the effect is committed, now or earlier, and the event may be acknowledged.
     *
     * @return false for a repeat
     * @throws AfterwordException if the effect caught an SQL error and went on, or ended the transaction itself
     */
    public <X extends Exception> boolean once(String consumer, String eventId, SqlWork<X> effect) throws X {
        check(consumer, eventId);
        boolean first = GuardedTransaction.<Boolean, X>runAtomically(database, tx -> {
            boolean recorded = record(tx, record, consumer, eventId);
            if (recorded) {
                effect.run(tx);
            }
            return recorded;
        });
        pruner.used(consumer);
        return first;
    }

    /**
     * The same in the caller's transaction, which it neither commits nor closes; acknowledge only after the commit.
     * If the effect fails, both it and the record are rolled back to a savepoint, and the transaction stays usable.
     *
     * @throws IllegalStateException if the connection is in auto-commit
     */
    public <X extends Exception> boolean once(Connection tx, String consumer, String eventId, SqlWork<X> effect)
            throws X {
        check(consumer, eventId);
        requireTransaction(tx);
        boolean first = record(tx, SAVEPOINT + record, consumer, eventId);
        try {
            if (first) {
                effect.run(tx);
            }
            release(tx);
        } catch (Throwable failure) {
            try {
                Sql.run(tx, UNDO);
            } catch (SQLException e) {
                failure.addSuppressed(Database.failure(e));
            }
            throw failure;
        }
        pruner.used(consumer);
        return first;
    }

    /** Deletes the ids that are older than their consumer's memory now, and returns how many. */
    public long prune() {
        return pruner.prune();
    }

    /** The same, after giving this inbox's memory to a consumer that records its events in SQL. */
    public long prune(String consumer) {
        check("consumer's name", consumer, CONSUMER_CHARACTERS);
        pruner.include(consumer);
        return pruner.prune();
    }

    private boolean record(Connection tx, String sql, String consumer, String eventId) {
        try {
            return Sql.query(tx, sql, row -> row.getBoolean(1), consumer, eventId)
                    .get(0);
        } catch (SQLException e) {
            AfterwordException failure = Database.failure(e);
            throw NOT_INSTALLED.contains(Database.stateOf(failure))
                    ? new AfterwordException(
                            "The inbox in schema " + database.schema() + " is not installed. " + Migrations.REMEDY,
                            failure)
                    : failure;
        }
    }

    private static void release(Connection tx) {
        try {
            Sql.run(tx, RELEASE);
        } catch (SQLException e) {
            throw GuardedTransaction.failure(e);
        }
    }

    private static void requireTransaction(Connection tx) {
        try {
            if (!Sql.isInTransaction(requireNonNull(tx, "The connection is null"))) {
                throw new IllegalStateException("The connection is in auto-commit, so the record would not share a"
                        + " transaction with the effect. Call setAutoCommit(false), or pass no connection.");
            }
        } catch (SQLException e) {
            throw Database.failure(e);
        }
    }

    private static void check(String consumer, String eventId) {
        check("consumer's name", consumer, CONSUMER_CHARACTERS);
        check("event id", eventId, ID_CHARACTERS);
    }

    private static void check(String what, String text, int longest) {
        requireNonNull(text, () -> "The " + what + " is null");
        Limits.checkBetween("The length of the " + what, text.length(), 1, longest);
        if (!Texts.storable(text)) {
            throw new IllegalArgumentException("The " + what + " holds a NUL or half of a surrogate pair");
        }
    }

    /** Settings of an inbox. */
    public static final class Builder {
        private final DataSource source;
        private String schema = Database.DEFAULT_SCHEMA;
        private Duration memory = InboxPruner.DEFAULT_MEMORY;

        private Builder(DataSource source) {
            this.source = requireNonNull(source, "The data source is null");
        }

        /** The PostgreSQL schema of the inbox's tables; {@code afterword} by default. */
        public Builder schema(String name) {
            Limits.checkSchema(name);
            schema = name;
            return this;
        }

        /** How long an id is remembered; 30 days by default. A repeat that comes later has its effect again. */
        public Builder memory(Duration value) {
            memory = Limits.checkPositive("The inbox's memory", value);
            return this;
        }

        public Inbox build() {
            return new Inbox(this);
        }
    }
}
