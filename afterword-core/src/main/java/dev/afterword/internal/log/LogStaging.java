package dev.afterword.internal.log;

import dev.afterword.AfterwordException;
import dev.afterword.Draft;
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

/** Calls the schema's {@code stage} and {@code stage_many}. */
final class LogStaging {
    private static final String PLAIN = "select afterword.stage(?, ?, content_type => ?)";
    private static final String ONE = """
            select afterword.stage(?, ?, ?, ?, ?,
                coalesce(?::timestamptz, clock_timestamp() + ?::interval), ?::jsonb, ?)
            """;
    private static final String MANY = """
            select unnest(afterword.stage_many(?, ?, ?, ?, ?,
                array(select coalesce(at::timestamptz, clock_timestamp() + delay::interval)
                    from unnest(?::text[], ?::text[]) as due (at, delay)),
                ?::jsonb[], ?))
            """;
    private static final Set<String> NOT_INSTALLED = Set.of("3F000", "42883");
    private static final Sql.Row<UUID> ID = row -> row.getObject(1, UUID.class);

    private final String schema;
    private final String plain;
    private final String one;
    private final String many;

    LogStaging(Database database) {
        schema = database.schema();
        plain = database.sql(PLAIN);
        one = database.sql(ONE);
        many = database.sql(MANY);
    }

    List<UUID> stage(Connection tx, List<Encoded> messages) throws SQLException {
        messages.forEach(message -> Limits.checkInLog(message.draft().queue()));
        try {
            return messages.size() == 1 ? stageOne(tx, messages.get(0)) : stageMany(tx, messages);
        } catch (SQLException e) {
            if (e.getSQLState() != null && NOT_INSTALLED.contains(e.getSQLState())) {
                throw new AfterwordException(
                        "The outbox in schema " + schema + " is not installed. " + Migrations.REMEDY, e);
            }
            throw e;
        }
    }

    private List<UUID> stageOne(Connection tx, Encoded message) throws SQLException {
        Draft draft = message.draft();
        if (message.hasNoOptions()) {
            return Sql.query(tx, plain, ID, draft.queue(), message.payload(), draft.contentType());
        }
        return Sql.query(
                tx,
                one,
                ID,
                draft.queue(),
                message.payload(),
                draft.key(),
                draft.dedupeKey(),
                draft.priority(),
                deliverAt(message),
                delay(message),
                Json.ofHeaders(message.headers()),
                draft.contentType());
    }

    private List<UUID> stageMany(Connection tx, List<Encoded> messages) throws SQLException {
        return Sql.query(
                tx,
                many,
                ID,
                texts(messages, m -> m.draft().queue()),
                tx.createArrayOf(
                        "bytea", messages.stream().map(Encoded::payload).toArray(byte[][]::new)),
                texts(messages, m -> m.draft().key()),
                texts(messages, m -> m.draft().dedupeKey()),
                messages.stream().mapToInt(m -> m.draft().priority()).toArray(),
                texts(messages, LogStaging::deliverAt),
                texts(messages, LogStaging::delay),
                texts(messages, m -> Json.ofHeaders(m.headers())),
                texts(messages, m -> m.draft().contentType()));
    }

    // As text, so that a null has the same type as a value and the prepared statement is kept.
    private static @Nullable String deliverAt(Encoded message) {
        Instant at = message.draft().deliverAt();
        return at == null ? null : at.toString();
    }

    private static @Nullable String delay(Encoded message) {
        Duration delay = message.draft().delay();
        return delay == null ? null : delay.toMillis() + " ms";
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
