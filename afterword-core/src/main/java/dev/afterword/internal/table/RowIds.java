package dev.afterword.internal.table;

import dev.afterword.support.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Translates between a message's id, which is always a UUID, and its row's own id, which may be a text or a number.
 * The UUID is a hash of the row's id, so the way back needs a scan. To spare it, recent translations are remembered.
 */
final class RowIds {
    private static final int MOST_REMEMBERED = 20_000;
    private static final String DERIVE = "select {message id}, {id}::text from (select ?::{id type} as {=id}) t";
    private static final String BY_ID =
            "select {message id}, {id}::text from {table} where {id} = any (?::{id type}[])";
    private static final String BY_HASH =
            "select {message id}, {id}::text from {table} where {message id} in (select unnest(?::uuid[]))";

    private final TableSql sql;
    private final Map<UUID, String> remembered = new ConcurrentHashMap<>();

    RowIds(TableSql sql) {
        this.sql = sql;
    }

    /** The id of the message in the row with this id, whether or not that row exists. */
    UUID messageId(String rowId) {
        Column id = sql.layout().column("id");
        if (id.type().equals("uuid") || !Texts.storable(rowId) || (id.isOneOf(Column.INTEGER) && !isNumber(rowId))) {
            throw new IllegalArgumentException(
                    Texts.quote(rowId) + " is not an id of " + sql.table().name() + ", whose ids are " + id.sqlType());
        }
        return sql.query(DERIVE, row -> remember(row.getObject(1, UUID.class), row.getString(2)), rowId)
                .get(0);
    }

    UUID remember(UUID messageId, String rowId) {
        if (remembered.size() >= MOST_REMEMBERED) {
            remembered.clear();
        }
        remembered.put(messageId, rowId);
        return messageId;
    }

    /** The ids of these messages' rows. Messages that do not exist may be left out. */
    Map<UUID, String> of(List<UUID> messageIds) {
        Column id = sql.layout().column("id");
        var rowIds = new HashMap<UUID, String>();
        for (UUID messageId : messageIds) {
            rowIds.compute(messageId, (key, none) -> id.type().equals("uuid") ? key.toString() : remembered.get(key));
        }
        // A text column may hold the UUIDs themselves, and then its index finds them.
        for (String query : id.isOneOf(Column.TEXT) ? List.of(BY_ID, BY_HASH) : List.of(BY_HASH)) {
            String[] unknown = messageIds.stream()
                    .filter(messageId -> !rowIds.containsKey(messageId))
                    .map(UUID::toString)
                    .toArray(String[]::new);
            if (unknown.length > 0) {
                sql.query(query, row -> Map.entry(row.getObject(1, UUID.class), row.getString(2)), (Object) unknown)
                        .forEach(found -> rowIds.put(remember(found.getKey(), found.getValue()), found.getValue()));
            }
        }
        return rowIds;
    }

    private static boolean isNumber(String text) {
        try {
            Long.parseLong(text);
            return text.matches("-?[0-9]+");
        } catch (NumberFormatException e) {
            return false;
        }
    }
}
