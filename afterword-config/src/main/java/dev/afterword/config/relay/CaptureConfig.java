package dev.afterword.config.relay;

import dev.afterword.Capture;
import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes in the rows of a table, from the WAL or by polling. The default columns are those of Debezium's outbox router.
 *
 * @param table the table, with its schema if it is not on the search path
 * @param mark polls the table, and marks each row that is taken; without it, the WAL is read
 * @param url the database whose WAL is read; by default the outbox's
 * @param slot the name of the replication slot and the publication
 * @param idColumn id by default; none for random ids
 * @param queue the queue of every row, in place of queue-column
 * @param queueColumn aggregatetype by default
 * @param topic the topic that every row is published to, in place of a queue
 * @param topicColumn names the topic that a row is published to, in place of a queue
 * @param keyColumn aggregateid by default, if the table has it; none for no key
 * @param typeColumn type by default, if the table has it; none for no such header
 * @param tenantColumn names the tenant of a row
 * @param payloadColumn payload by default
 * @param headers columns by the name of the header that each becomes, such as traceparent: trace_parent
 * @param headersColumn a column of headers, as a JSON object or as name=value lines
 * @param orderColumn the order in which a polled table is read; a serial column or the time of creation by default
 * @param contentType what the payloads are; application/json by default
 * @param tombstones whether a row with a key and a null payload is a Kafka tombstone, and not a dead letter
 * @param existingRows whether the rows that are there at the first start are taken in; on by default
 */
public record CaptureConfig(
        @Nullable String table,
        @Nullable MarkConfig mark,
        @Nullable Secret url,
        @Nullable String slot,
        @Nullable String idColumn,
        @Nullable String queue,
        @Nullable String queueColumn,
        @Nullable String topic,
        @Nullable String topicColumn,
        @Nullable String keyColumn,
        @Nullable String typeColumn,
        @Nullable String tenantColumn,
        @Nullable String payloadColumn,
        @Nullable Map<String, String> headers,
        @Nullable String headersColumn,
        @Nullable String orderColumn,
        @Nullable String contentType,
        @Nullable Boolean tombstones,
        @Nullable Boolean existingRows) {

    static final ConfigPath PATH = ConfigPath.ROOT.at("capture");

    /** The capture. To read the WAL it asks for a JDBC URL: that of {@link #url} if it is set, or else the outbox's. */
    public Capture from(Supplier<String> jdbcUrl) {
        if (Stream.of(queue, queueColumn, topic, topicColumn)
                        .filter(Objects::nonNull)
                        .count()
                > 1) {
            throw PATH.problem("set only one of queue, queue-column, topic and topic-column");
        }
        if (mark != null && url != null) {
            throw PATH.at("url").problem("a table with a mark is polled, and must be in the outbox's own database");
        }
        Capture.Mark polled = mark == null ? null : mark.mark(PATH.at("mark"));
        String source = polled == null ? jdbcUrl.get() : "";
        return PATH.startWith(PATH.required(
                        "table",
                        table,
                        name -> polled == null ? Capture.of(source, name) : Capture.polling(name, polled)))
                .set("slot", slot, Capture::withSlot)
                .set("id-column", idColumn, (capture, name) -> capture.withIdColumn(unlessNone(name)))
                .set("queue", queue, Capture::withQueue)
                .set("queue-column", queueColumn, Capture::withQueueColumn)
                .set("topic", topic, Capture::withTopic)
                .set("topic-column", topicColumn, Capture::withTopicColumn)
                .set("key-column", keyColumn, (capture, name) -> capture.withKeyColumn(unlessNone(name)))
                .set("type-column", typeColumn, (capture, name) -> capture.withTypeColumn(unlessNone(name)))
                .set("tenant-column", tenantColumn, Capture::withTenantColumn)
                .set("payload-column", payloadColumn, Capture::withPayloadColumn)
                .set("headers", headers, CaptureConfig::withHeaders)
                .set("headers-column", headersColumn, Capture::withHeadersColumn)
                .set("order-column", orderColumn, Capture::withOrderColumn)
                .set("content-type", contentType, Capture::withContentType)
                .set("tombstones", tombstones, Capture::withTombstones)
                .set("existing-rows", existingRows, Capture::withExistingRows)
                .result();
    }

    private static Capture withHeaders(Capture capture, Map<String, String> columns) {
        Capture result = capture;
        for (var header : columns.entrySet()) {
            result = result.withHeader(header.getKey(), header.getValue());
        }
        return result;
    }

    private static @Nullable String unlessNone(String column) {
        return column.equalsIgnoreCase("none") ? null : column;
    }
}
