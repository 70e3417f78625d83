package dev.afterword.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonToken;
import dev.afterword.Draft;
import dev.afterword.Message;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.Encoded;
import dev.afterword.support.Texts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Inserts messages as rows. It refuses what the table cannot hold before any SQL runs, so the transaction lives on. */
final class TableStaging {
    private static final String INSERT = """
            insert into {table} (%s{=queue}, {=payload}, {=priority}, {=status}, {=attempts}, {=created_at})
            select %squeue, payload::jsonb, priority, {pending}, 0, {clock}
            from unnest(?::text[], ?::text[], ?::text[], ?::integer[]) as m (id, queue, payload, priority)
            """;
    private static final String WITH_OUR_IDS = INSERT.formatted("{=id}, ", "id::{id type}, ");
    private static final String WITH_DEFAULT_IDS = INSERT.formatted("", "") + "returning {message id}";

    private TableStaging() {}

    static List<UUID> stage(Connection tx, OwnTable table, List<Encoded> messages) throws SQLException {
        var payloads = new String[messages.size()];
        for (int i = 0; i < payloads.length; i++) {
            Draft draft = messages.get(i).draft();
            payloads[i] = new String(messages.get(i).payload(), UTF_8);
            String refused = isStorable(payloads[i])
                    ? refusedOption(messages.get(i))
                    : "a payload with a NUL or half of a surrogate pair, which jsonb refuses";
            if (refused != null) {
                throw new IllegalArgumentException("The table " + table.name() + " has no place for " + refused
                        + " (queue " + draft.queue() + "). Afterword's own tables do.");
            }
        }
        List<UUID> ids = messages.stream().map(Encoded::id).toList();
        Object[] columns = {
            ids.stream().map(UUID::toString).toArray(String[]::new),
            messages.stream().map(message -> message.draft().queue()).toArray(String[]::new),
            payloads,
            messages.stream().mapToInt(message -> message.draft().priority()).toArray()
        };
        if (!table.layout(tx).takesUuids()) {
            return Sql.query(tx, table.sql(tx, WITH_DEFAULT_IDS), row -> row.getObject(1, UUID.class), columns);
        }
        Sql.run(tx, table.sql(tx, WITH_OUR_IDS), columns);
        return ids;
    }

    // Ambient headers, such as a trace context, were not asked for by the message, and are left out.
    // An ambient tenant is refused, as the handler would otherwise run without it.
    private static @Nullable String refusedOption(Encoded message) {
        Draft draft = message.draft();
        if (draft.published()) {
            return "topics";
        } else if (message.tenant() != null) {
            return "a tenant";
        } else if (draft.replaceKey() != null) {
            return "a replace key";
        } else if (draft.key() != null) {
            return "a key";
        } else if (draft.dedupeKey() != null) {
            return "a dedupe key";
        } else if (draft.delay() != null || draft.deliverAt() != null) {
            return "a delay or a delivery time";
        } else if (!draft.headers().isEmpty()) {
            return "headers";
        } else if (!draft.contentType().equals(Message.JSON)) {
            return "a content type other than JSON";
        }
        return draft.priority() < 0 ? "a priority below 0" : null;
    }

    private static boolean isStorable(String json) {
        if (!json.contains("\\u")) {
            return true;
        }
        try (var parser = Json.MAPPER.createParser(json)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (!Texts.storable(parser.getText())) {
                    return false;
                }
            }
            return true;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
