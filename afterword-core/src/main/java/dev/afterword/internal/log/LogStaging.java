package dev.afterword.internal.log;

import dev.afterword.AfterwordException;
import dev.afterword.Draft;
import dev.afterword.Message;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.internal.store.Encoded;
import dev.afterword.support.Limits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Appends messages to the log in the caller's transaction. Java has checked them already, so where the role may, it
 * inserts the rows itself. The schema's {@code stage} and {@code stage_many} serve the other roles, and the messages
 * that have a dedupe key or a replace key.
 */
final class LogStaging {
    /** COPY takes three round trips, which pay from about this many messages on. */
    private static final int COPY_FROM = 16;

    private static final String DUE = "coalesce(?::timestamptz, clock_timestamp() + ?::interval)";
    private static final String INSERT = """
            insert into afterword.log (seq, created_at, id, queue, topic, tenant, key, content_type, headers, payload%s)
            values (afterword.draw_above((select high from afterword.cursor order by version desc limit 1)),
                clock_timestamp(), ?::uuid, ?, ?, ?, ?, ?, ?::json, ?::bytea%s)
            """;
    private static final String STAGE = """
            select afterword.stage(?::text, ?::bytea, ?::text, ?::text, ?::integer, %s, ?::jsonb, ?::text, ?::text, ?::text,
                ?::boolean, ?::text, ?::uuid)
            """.formatted(DUE);
    private static final String STAGE_MANY = """
            select unnest(afterword.stage_many(?::text[], ?::bytea[], ?::text[], ?::text[], ?::integer[],
                array(select coalesce(at::timestamptz, clock_timestamp() + delay::interval)
                      from unnest(?::text[], ?::text[]) as due (at, delay)),
                ?::jsonb[], ?::text[], ?::text[], ?::text[], ?::boolean[], ?::text[], ?::uuid[]))
            """;
    private static final Set<String> NOT_INSTALLED = Set.of("3F000", "42883", "42P01");
    private static final Sql.Row<UUID> ID = row -> row.getObject(1, UUID.class);

    private final Database database;
    private final InsertRights rights;
    private final String insert;
    private final String insertScheduled;
    private final String stage;
    private final String stageMany;

    LogStaging(Database database) {
        this.database = database;
        rights = new InsertRights(database);
        insert = database.sql(INSERT.formatted("", ""));
        insertScheduled = database.sql(INSERT.formatted(", priority, deliver_at", ", ?::integer, " + DUE));
        stage = database.sql(STAGE);
        stageMany = database.sql(STAGE_MANY);
    }

    List<UUID> stage(Connection tx, List<Encoded> messages) throws SQLException {
        boolean needsFunction = false;
        for (Encoded message : messages) {
            Limits.checkInLog(message.draft().queue());
            needsFunction |=
                    message.draft().dedupeKey() != null || message.draft().replaceKey() != null;
        }
        try {
            if (messages.size() == 1) {
                Encoded message = messages.get(0);
                return !needsFunction && rights.mayInsert(tx) ? insert(tx, message) : callStage(tx, message);
            }
            return !needsFunction && messages.size() >= COPY_FROM && rights.mayInsert(tx)
                    ? copy(tx, messages)
                    : callStageMany(tx, messages);
        } catch (SQLException e) {
            rights.forget();
            throw explained(database, e);
        }
    }

    /** Throws the remedy if the schema lacks what was called, and else returns the failure as it is. */
    static SQLException explained(Database database, SQLException failure) {
        if (failure.getSQLState() != null && NOT_INSTALLED.contains(failure.getSQLState())) {
            throw new AfterwordException(
                    "The outbox in schema " + database.schema() + " is not installed, or is older than this code. "
                            + Migrations.REMEDY,
                    failure);
        }
        return failure;
    }

    private List<UUID> insert(Connection tx, Encoded message) throws SQLException {
        Draft draft = message.draft();
        boolean scheduled = draft.priority() != 0 || draft.deliverAt() != null || draft.delay() != null;
        try (var statement = tx.prepareStatement(scheduled ? insertScheduled : insert)) {
            statement.setObject(1, message.id());
            statement.setString(2, message.queue());
            statement.setString(3, message.topic());
            statement.setString(4, message.tenant());
            statement.setString(5, draft.key());
            statement.setString(6, draft.contentType().equals(Message.JSON) ? null : draft.contentType());
            statement.setString(7, Json.ofHeaders(message.headers()));
            statement.setBytes(8, message.payload());
            if (scheduled) {
                statement.setInt(9, draft.priority());
                statement.setString(10, deliverAt(message));
                statement.setString(11, delay(message));
            }
            statement.executeUpdate();
            return List.of(message.id());
        }
    }

    private List<UUID> copy(Connection tx, List<Encoded> messages) throws SQLException {
        Instant now = LogCopy.begin(tx, database);
        LogCopy.append(
                tx,
                database,
                messages.stream().map(message -> row(message, now)).iterator());
        return messages.stream().map(Encoded::id).toList();
    }

    private static LogCopy.Row row(Encoded message, Instant now) {
        Draft draft = message.draft();
        Duration delay = draft.delay();
        return new LogCopy.Row(
                message.id(),
                message.queue(),
                message.topic(),
                message.tenant(),
                draft.key(),
                draft.priority(),
                delay == null ? draft.deliverAt() : now.plus(delay),
                draft.contentType(),
                Json.ofHeaders(message.headers()),
                message.payload());
    }

    private List<UUID> callStage(Connection tx, Encoded message) throws SQLException {
        Draft draft = message.draft();
        return Sql.query(
                tx,
                stage,
                ID,
                message.queue(),
                message.payload(),
                draft.key(),
                draft.dedupeKey(),
                draft.priority(),
                deliverAt(message),
                delay(message),
                Json.ofHeaders(message.headers()),
                draft.contentType(),
                message.tenant(),
                draft.replaceKey(),
                draft.keepDue(),
                message.topic(),
                message.id());
    }

    private List<UUID> callStageMany(Connection tx, List<Encoded> messages) throws SQLException {
        return Sql.query(
                tx,
                stageMany,
                ID,
                texts(messages, Encoded::queue),
                tx.createArrayOf(
                        "bytea", messages.stream().map(Encoded::payload).toArray(byte[][]::new)),
                texts(messages, m -> m.draft().key()),
                texts(messages, m -> m.draft().dedupeKey()),
                messages.stream().mapToInt(m -> m.draft().priority()).toArray(),
                texts(messages, LogStaging::deliverAt),
                texts(messages, LogStaging::delay),
                texts(messages, m -> Json.ofHeaders(m.headers())),
                texts(messages, m -> m.draft().contentType()),
                texts(messages, Encoded::tenant),
                texts(messages, m -> m.draft().replaceKey()),
                texts(messages, m -> m.draft().keepDue() ? "t" : null),
                texts(messages, Encoded::topic),
                texts(messages, m -> m.id().toString()));
    }

    // These go as text, so that a null has the same type as a value and the prepared statement is kept.
    private static @Nullable String deliverAt(Encoded message) {
        Instant at = message.draft().deliverAt();
        return at == null ? null : at.toString();
    }

    private static @Nullable String delay(Encoded message) {
        Duration delay = message.draft().delay();
        return delay == null ? null : delay.toString();
    }

    private static @Nullable String[] texts(List<Encoded> messages, Text field) {
        var texts = new @Nullable String[messages.size()];
        Arrays.setAll(texts, i -> field.of(messages.get(i)));
        return texts;
    }

    private interface Text {
        @Nullable
        String of(Encoded message);
    }
}
