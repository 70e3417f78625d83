package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.admin.Admin;
import dev.afterword.internal.admin.DefaultAdmin;
import dev.afterword.internal.capture.Capturer;
import dev.afterword.internal.capture.Inspector;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.GuardedTransaction;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.log.LogStore;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.internal.store.Encoded;
import dev.afterword.internal.store.Store;
import dev.afterword.internal.table.TableName;
import dev.afterword.internal.table.TableSettings;
import dev.afterword.internal.table.TableStore;
import dev.afterword.support.Limits;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** An outbox in one PostgreSQL database. Immutable and thread-safe; it holds no connection and no thread. */
public final class Outbox {
    private final Database database;
    private final Store store;
    private final JsonCodec json;
    private final Propagators propagators;

    private Outbox(Builder builder) {
        database = new Database(builder.source, builder.schema);
        store = builder.table == null
                ? new LogStore(database)
                : new TableStore(database, builder.table, builder.tableSettings);
        json = builder.json;
        propagators = new Propagators(builder.propagators);
    }

    /** An outbox with the default settings. Give it a pool: the relay borrows a connection for each statement. */
    public static Outbox on(DataSource source) {
        return builder(source).build();
    }

    public static Builder builder(DataSource source) {
        return new Builder(source);
    }

    /** The SQL that {@link #migrate} runs on an empty database, for Flyway or Liquibase. */
    public static String migrationSql(String schema) {
        return migrationSql(schema, 0);
    }

    /** The SQL that upgrades a schema from this version, which is 1 for release 0.1.0, to the current one. */
    public static String migrationSql(String schema, int fromVersion) {
        return Migrations.OUTBOX.script(schema, fromVersion);
    }

    /**
     * Installs or upgrades the schema. Any number of instances may call it at once.
     *
     * @return whether there was anything to apply
     * @throws AfterwordException if a newer release has made the schema unusable for this one, or if the tables
     *     stay locked for two minutes
     */
    public boolean migrate() {
        int applied = Migrations.OUTBOX.migrate(database);
        LogStore.repairSequence(database);
        return applied > 0;
    }

    /** Stages a message with no options; see {@link #stage(Connection, Draft)}. */
    public <T> UUID stage(Connection tx, OutboxQueue<T> queue, T payload) {
        return stage(tx, queue.message(payload));
    }

    /**
     * Stages a message in the caller's transaction, which it neither commits nor closes, and returns its id.
     *
     * @throws IllegalStateException if the connection is in auto-commit
     * @throws IllegalArgumentException if the message is past a limit; the transaction is then untouched
     */
    public UUID stage(Connection tx, Draft message) {
        return stageAll(tx, Collections.singletonList(message)).get(0);
    }

    /** Stages up to 100,000 messages of 256 MiB in all, in order, and returns their ids. */
    public List<UUID> stageAll(Connection tx, List<Draft> messages) {
        return prepare(messages).stage(tx);
    }

    /**
     * Checks and encodes messages in this thread's context, and gives them ids, but stages nothing yet. It is for
     * integrations that must stage at the very end of a transaction, as after an ORM has taken its row locks.
     */
    public Prepared prepare(List<Draft> messages) {
        Limits.checkBetween("The number of messages in one call", messages.size(), 0, Limits.BATCH_MESSAGES);
        var encoded = new ArrayList<Encoded>(messages.size());
        Propagators.Captured context = propagators.capture();
        Map<String, String> headers = context.headers();
        long bytes = 0;
        for (Draft message : messages) {
            Encoded one = Encoded.of(requireNonNull(message, "A message is null"), headers, context.tenant(), json);
            bytes += one.payload().length;
            Limits.checkBetween("The bytes of payload in one call", bytes, 0, Limits.BATCH_BYTES);
            encoded.add(one);
        }
        return new Prepared(encoded);
    }

    /** Publishes a message with no options; see {@link #publish(Connection, Draft)}. */
    public <T> UUID publish(Connection tx, Topic<T> topic, T payload) {
        return stage(tx, topic.message(payload));
    }

    /**
     * Publishes a message from {@link Topic#message} in the caller's transaction. It is stored once, and every
     * subscriber gets it under the id that this returns. {@link #stageAll} takes such messages too.
     */
    public UUID publish(Connection tx, Draft message) {
        if (!message.published()) {
            throw new IllegalArgumentException("The message is for the queue " + message.queue()
                    + ". Stage it, or make it with Topic.message to publish it.");
        }
        return stage(tx, message);
    }

    /** Subscribes a queue in a transaction of its own. Returns false if it was subscribed already. */
    public boolean subscribe(Subscription subscription) {
        return database.transaction(tx -> subscribe(tx, subscription));
    }

    /** Subscribes a queue in the caller's transaction. It gets every message that is published after the commit. */
    public boolean subscribe(Connection tx, Subscription subscription) {
        return inCallersTransaction(tx, same -> store.subscribe(tx, subscription));
    }

    /** Ends a subscription in a transaction of its own. Returns false if there was none. */
    public boolean unsubscribe(Subscription subscription) {
        return database.transaction(tx -> unsubscribe(tx, subscription));
    }

    /** Ends a subscription in the caller's transaction. What was published before stays in the queue. */
    public boolean unsubscribe(Connection tx, Subscription subscription) {
        return inCallersTransaction(tx, same -> store.unsubscribe(tx, subscription));
    }

    /**
     * Withdraws the waiting message that has this {@linkplain Draft#withReplaceKey replace key}, in the caller's
     * transaction. A rollback undoes it.
     *
     * @return true if it will not be attempted again; false if there is none, or it is being delivered or has been
     */
    public boolean cancel(Connection tx, OutboxQueue<?> queue, String replaceKey) {
        return cancel(tx, queue.name(), replaceKey);
    }

    /** The same for a published message, which is withdrawn only if it still waits at every subscriber. */
    public boolean cancel(Connection tx, Topic<?> topic, String replaceKey) {
        return cancel(tx, topic.name(), replaceKey);
    }

    /** The same for the message with this id. */
    public boolean cancel(Connection tx, UUID id) {
        requireNonNull(id, "The id is null");
        return inCallersTransaction(tx, same -> store.cancel(tx, id));
    }

    private boolean cancel(Connection tx, String name, String replaceKey) {
        Limits.checkKey("replace key", requireNonNull(replaceKey, "The replace key is null"));
        return inCallersTransaction(tx, same -> store.cancel(tx, name, replaceKey));
    }

    private static <R> R inCallersTransaction(Connection tx, SqlWork.Returning<R, SQLException> work) {
        try {
            if (!Sql.isInTransaction(requireNonNull(tx, "The connection is null"))) {
                throw new IllegalStateException("The connection is in auto-commit, so the message would not share a"
                        + " transaction with your writes. Call setAutoCommit(false), or use Outbox.inTransaction.");
            }
            return work.run(tx);
        } catch (SQLException e) {
            throw Database.failure(e);
        }
    }

    /**
     * Runs the work in a new transaction: commits if it returns, and rolls back if it throws.
     *
     * @throws AfterwordException if the work rolled the transaction back, or caught an SQL error and went on
     */
    public <X extends Exception> void inTransaction(SqlWork<X> work) throws X {
        this.<Boolean, X>fromTransaction(tx -> {
            work.run(tx);
            return true;
        });
    }

    /** As {@link #inTransaction}, with a result. */
    public <R extends @Nullable Object, X extends Exception> R fromTransaction(SqlWork.Returning<R, X> work) throws X {
        R result = GuardedTransaction.run(database, work);
        database.commitListeners().forEach(Runnable::run);
        return result;
    }

    /** Begins to describe a relay for this outbox. */
    public Relay.Builder relay() {
        return new Relay.Builder(database, store, json, propagators);
    }

    /**
     * Puts this thread into the context in which a message was staged, until the result is closed. The relay does so
     * around a handler; a batch handler calls this for each of its messages, as their contexts differ.
     */
    public Propagator.Scope restoreContext(Message<?> message) {
        return propagators.restore(message);
    }

    /**
     * Drops a capture's slot and publication, so that the server keeps no WAL for it. Captured messages stay.
     *
     * @return whether there was anything to remove
     * @throws AfterwordException if a relay is still capturing
     */
    public boolean removeCapture(Capture capture) {
        Migrations.OUTBOX.check(database);
        return Capturer.remove(capture, database);
    }

    /**
     * Looks at an outbox table of yours, and proposes the settings that would relay it. It changes nothing, and needs no
     * {@link #migrate}.
     *
     * @throws AfterwordException if it cannot tell what the columns mean
     */
    public Inspection inspect(String table) {
        return Inspector.inspect(database, new TableName(table));
    }

    /** The PostgreSQL schema of Afterword's tables. */
    public String schema() {
        return database.schema();
    }

    public Admin admin() {
        return new DefaultAdmin(database, store);
    }

    /** Messages that are ready to be staged, once. */
    public final class Prepared {
        private final List<Encoded> messages;

        private Prepared(List<Encoded> messages) {
            this.messages = messages;
        }

        /** The ids that the messages will have, unless a dedupe key finds an earlier message. */
        public List<UUID> ids() {
            return messages.stream().map(Encoded::id).toList();
        }

        /** Stages the messages in the caller's transaction, and returns their ids. */
        public List<UUID> stage(Connection tx) {
            return inCallersTransaction(tx, same -> messages.isEmpty() ? List.of() : store.stage(tx, messages));
        }
    }

    /** Settings of an outbox. */
    public static final class Builder {
        private final DataSource source;
        private String schema = Database.DEFAULT_SCHEMA;
        private @Nullable TableName table;
        private TableSettings tableSettings = TableSettings.NONE;
        private JsonCodec json = JsonCodec.standard();
        private final List<Propagator> propagators = new ArrayList<>();

        private Builder(DataSource source) {
            this.source = requireNonNull(source, "The data source is null");
        }

        /** The PostgreSQL schema of Afterword's tables; {@code afterword} by default. */
        public Builder schema(String name) {
            Limits.checkSchema(name);
            schema = name;
            return this;
        }

        /**
         * Keeps messages in a table that you own, {@code name} or {@code schema.name}, instead of Afterword's. It needs
         * no {@link #migrate}, and takes no key, delay, dedupe key or header. A part may be in double quotes.
         */
        public Builder table(String name) {
            table = new TableName(name);
            return this;
        }

        /**
         * Your {@link #table}'s names for columns, such as {@code error_message} to {@code last_error}. Names that differ
         * only in style, such as {@code errorMessage}, are found without this.
         */
        public Builder columns(Map<String, String> names) {
            tableSettings = tableSettings.withColumns(names);
            return this;
        }

        /** Your {@link #table}'s words for statuses, such as {@code completed} to {@code sent}. */
        public Builder statuses(Map<String, String> words) {
            tableSettings = tableSettings.withStatuses(words);
            return this;
        }

        /** How typed payloads are written and read; {@link JsonCodec#standard} by default. */
        public Builder json(JsonCodec codec) {
            json = requireNonNull(codec, "The JSON codec is null");
            return this;
        }

        /** Adds a way to carry the staging thread's context to the handlers of this outbox's relays. */
        public Builder propagator(Propagator propagator) {
            propagators.add(requireNonNull(propagator, "The propagator is null"));
            return this;
        }

        /** Adds a source of headers, which is asked on the staging thread. A message's own headers win. */
        public Builder headers(Supplier<Map<String, String>> supplier) {
            requireNonNull(supplier, "The header supplier is null");
            return propagator(new Propagator() {
                @Override
                public void capture(Carrier carrier) {
                    supplier.get().forEach(carrier::header);
                }

                @Override
                public Scope restore(Message<?> message) {
                    return () -> {};
                }
            });
        }

        public Outbox build() {
            return new Outbox(this);
        }
    }
}
