package dev.afterword.config.relay;

import dev.afterword.Capture;
import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import org.jspecify.annotations.Nullable;

/**
 * Takes in the inserts to a table, from the WAL. The default columns are those of Debezium's outbox router.
 *
 * @param table the table, with its schema if it is not on the search path
 * @param url the database that has the table; by default the outbox's
 * @param slot the name of the replication slot and the publication
 * @param idColumn id by default
 * @param queueColumn aggregatetype by default
 * @param keyColumn aggregateid by default; none if there is none
 * @param typeColumn type by default; none if there is none
 * @param payloadColumn payload by default
 * @param contentType what the payloads are; application/json by default
 * @param existingRows whether the rows that are there at the first start are taken in; on by default
 */
public record CaptureConfig(
        @Nullable String table,
        @Nullable Secret url,
        @Nullable String slot,
        @Nullable String idColumn,
        @Nullable String queueColumn,
        @Nullable String keyColumn,
        @Nullable String typeColumn,
        @Nullable String payloadColumn,
        @Nullable String contentType,
        @Nullable Boolean existingRows) {

    static final ConfigPath PATH = ConfigPath.ROOT.at("capture");

    /** The capture, from the database at this JDBC URL: {@link #url} if it is set, or else the outbox's. */
    public Capture from(String jdbcUrl) {
        return PATH.startWith(PATH.required("table", table, name -> Capture.of(jdbcUrl, name)))
                .set("slot", slot, Capture::withSlot)
                .set("id-column", idColumn, Capture::withIdColumn)
                .set("queue-column", queueColumn, Capture::withQueueColumn)
                .set("key-column", keyColumn, (capture, name) -> capture.withKeyColumn(unlessNone(name)))
                .set("type-column", typeColumn, (capture, name) -> capture.withTypeColumn(unlessNone(name)))
                .set("payload-column", payloadColumn, Capture::withPayloadColumn)
                .set("content-type", contentType, Capture::withContentType)
                .set("existing-rows", existingRows, Capture::withExistingRows)
                .result();
    }

    private static @Nullable String unlessNone(String column) {
        return column.equalsIgnoreCase("none") ? null : column;
    }
}
