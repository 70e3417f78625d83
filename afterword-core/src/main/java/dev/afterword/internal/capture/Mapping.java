package dev.afterword.internal.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.afterword.Capture;
import dev.afterword.Message;
import dev.afterword.destination.MessageHeaders;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.log.LogCopy;
import dev.afterword.internal.store.ReservedHeaders;
import dev.afterword.internal.table.Column;
import dev.afterword.internal.table.Relation;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns rows into messages, for capture from the WAL and for polling alike, and holds them to the limits of staging.
 * A row that breaks a limit still becomes a message, marked so that the relay makes it a dead letter in its turn.
 */
final class Mapping {
    private static final String BYTES = "application/octet-stream";
    private static final int MOST_REMEMBERED = 1024;
    private static final int UUID_CHARACTERS = 36;

    private final Capture capture;
    private final MappedColumns columns;
    private final String idPrefix;
    private final String contentType;
    private final @Nullable String fixedTarget;
    private final boolean publishes;
    // Most rows repeat a few of these, so each is checked and encoded once.
    private final Set<String> validTargets = new HashSet<>();
    private final Map<Map<String, String>, String> encodedHeaders = new HashMap<>();

    private final Map<String, Integer> positions = new HashMap<>();
    private PgOutput.Shape shape = new PgOutput.Shape(List.of(), List.of());

    /** Throws, naming them, if the table lacks columns. */
    Mapping(Capture capture, String database, Relation table) {
        this.capture = capture;
        columns = new MappedColumns(capture, table);
        idPrefix = database + "." + table.name() + ":";
        boolean binary = columns.payload.type().equals("bytea");
        contentType = Objects.requireNonNullElse(capture.contentType(), binary ? BYTES : Message.JSON);
        fixedTarget = capture.queue() != null ? capture.queue() : capture.topic();
        publishes = capture.topic() != null || capture.topicColumn() != null;
    }

    MappedColumns columns() {
        return columns;
    }

    @SuppressWarnings("ReferenceEquality") // a shape stays one object until its table changes
    LogCopy.Row map(PgOutput.Shape rowShape, byte[][] values) {
        if (rowShape != shape) {
            shape = rowShape;
            positions.clear();
        }
        var row = new Row(values);
        row.check(Row::readId);
        row.check(Row::readTarget);
        row.check(Row::readKey);
        row.check(Row::readTenant);
        row.check(Row::readHeaders);
        row.check(Row::readPayload);
        return row.message();
    }

    private int position(Column column) {
        Integer position = positions.get(column.name());
        if (position == null) {
            position = shape.names().indexOf(column.name());
            positions.put(column.name(), position);
        }
        if (position < 0) {
            throw new IllegalArgumentException("The table had no column " + column.quoted() + " at the time");
        }
        return position;
    }

    // This runs for every row, and a regular expression would take several times as long.
    private static boolean isUuid(byte[] text) {
        boolean fits = text.length == UUID_CHARACTERS;
        for (int i = 0; fits && i < text.length; i++) {
            fits = (i == 8 || i == 13 || i == 18 || i == 23) ? text[i] == '-' : HexFormat.isHexDigit(text[i]);
        }
        return fits;
    }

    /** Reads a JSON object, or the {@code name=value} lines in which Debezium's users keep a trace context. */
    private static void parseHeaders(String text, Map<String, String> into) {
        if (text.stripLeading().startsWith("{") && Json.problemWith(text.getBytes(UTF_8)) == null) {
            for (Map.Entry<String, JsonNode> header : Json.tree(text).properties()) {
                JsonNode value = header.getValue();
                if (!value.isNull()) {
                    into.put(header.getKey(), value.isTextual() ? value.asText() : value.toString());
                }
            }
        } else if (!text.equals("null")) {
            var lines = new Properties();
            try {
                lines.load(new StringReader(text));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            lines.stringPropertyNames().forEach(name -> into.put(name, lines.getProperty(name)));
        }
    }

    /** One row as it is read. It keeps each part that is valid, so that a dead letter holds as much as it can. */
    private final class Row {
        private final byte[][] values;
        private @Nullable UUID id;
        private @Nullable String target = fixedTarget;
        private @Nullable String key;
        private @Nullable String tenant;
        private Map<String, String> headers = Map.of();
        private @Nullable String headersJson;
        private String type = BYTES;
        private byte @Nullable [] payload;
        private @Nullable String fault;

        Row(byte[][] values) {
            this.values = values;
        }

        void check(Consumer<Row> part) {
            try {
                part.accept(this);
            } catch (IllegalArgumentException e) {
                fault = (fault == null ? "The captured row is malformed: " : fault + ". ") + e.getMessage();
            }
        }

        void readId() {
            if (columns.id != null) {
                byte[] text = required(columns.id);
                id = isUuid(text)
                        ? UUID.fromString(new String(text, ISO_8859_1))
                        : UUID.nameUUIDFromBytes((idPrefix + new String(text, UTF_8)).getBytes(UTF_8));
            }
        }

        void readTarget() {
            if (columns.target != null) {
                String name = new String(required(columns.target), UTF_8);
                if (!validTargets.contains(name)) {
                    Limits.checkQueue(name);
                    if (validTargets.size() < MOST_REMEMBERED) {
                        validTargets.add(name);
                    }
                }
                target = name;
            }
        }

        void readKey() {
            String text = text(columns.key);
            if (text != null && !text.isEmpty()) {
                Limits.checkKey("key", text);
                key = text;
            }
        }

        void readTenant() {
            String text = text(columns.tenant);
            if (text != null && !text.isEmpty()) {
                Limits.checkTenant(text);
                tenant = text;
            }
        }

        void readHeaders() {
            var found = new LinkedHashMap<String, String>();
            String object = text(columns.headerObject);
            if (object != null) {
                parseHeaders(object, found);
            }
            for (var header : columns.headers.entrySet()) {
                String value = text(header.getValue());
                if (value != null) {
                    found.put(header.getKey(), value);
                }
            }
            if (!found.isEmpty()) {
                if (encodedHeaders.size() > MOST_REMEMBERED) {
                    encodedHeaders.clear();
                }
                headersJson = encodedHeaders.computeIfAbsent(found, unseen -> {
                    Limits.checkHeaders(unseen);
                    return Json.write(unseen);
                });
                headers = found;
            }
        }

        void readPayload() {
            int position = position(columns.payload);
            if (values[position] == null) {
                readNullPayload();
                return;
            }
            int typeOid = shape.types().get(position);
            byte[] bytes = decode(values[position], typeOid);
            payload = bytes;
            boolean knownJson = typeOid == PgOutput.JSON || typeOid == PgOutput.JSONB;
            String problem = contentType.equals(Message.JSON) && !knownJson ? Json.problemWith(bytes) : null;
            if (problem != null) {
                throw new IllegalArgumentException("The payload is not JSON: " + problem
                        + ". If it is something else, give capture a content type");
            }
            type = contentType;
            Limits.checkBetween("The size of the payload in bytes", bytes.length, 0, Limits.PAYLOAD_BYTES);
        }

        // A large object also reads as null once it has been unlinked, which must not delete a key in Kafka.
        private void readNullPayload() {
            if (!capture.tombstones() || key == null || MappedColumns.isLargeObject(columns.payload)) {
                throw new IllegalArgumentException("The column " + columns.payload.quoted() + " is null"
                        + (capture.tombstones() ? "" : ". To send that as a tombstone, set `tombstones`"));
            }
            payload = new byte[0];
            addHeader(MessageHeaders.TOMBSTONE, "true");
        }

        // The stream writes a bytea in hexadecimal. It names a domain by the domain's own oid.
        private byte[] decode(byte[] value, int typeOid) {
            if (typeOid == PgOutput.OID) {
                throw new IllegalArgumentException(
                        "The payload has become a large object, which only polling can read");
            }
            boolean hex = typeOid == PgOutput.BYTEA
                    || (PgOutput.isUserType(typeOid) && columns.payload.type().equals("bytea"));
            return hex ? HexFormat.of().parseHex(new String(value, ISO_8859_1), 2, value.length) : value;
        }

        LogCopy.Row message() {
            if (fault != null) {
                addHeader(ReservedHeaders.MALFORMED, Texts.clean(fault, Limits.ERROR_CHARACTERS));
            }
            String queue = target == null ? Capturer.MALFORMED_QUEUE : publishes ? null : target;
            return new LogCopy.Row(
                    id == null ? UUID.randomUUID() : id,
                    queue,
                    queue == null ? target : null,
                    tenant,
                    target == null ? null : key,
                    0,
                    null,
                    payload == null ? Message.JSON : type,
                    headersJson,
                    payload == null ? asJson() : payload);
        }

        // With no payload to keep, the dead letter keeps the row.
        private byte[] asJson() {
            var row = Json.MAPPER.createObjectNode();
            for (int i = 0; i < values.length; i++) {
                row.put(shape.names().get(i), values[i] == null ? null : new String(values[i], UTF_8));
            }
            return Json.write(row).getBytes(UTF_8);
        }

        private void addHeader(String name, String value) {
            headers = new LinkedHashMap<>(headers);
            headers.put(name, value);
            headersJson = Json.write(headers);
        }

        private byte[] required(Column column) {
            byte[] value = values[position(column)];
            if (value == null) {
                throw new IllegalArgumentException("The column " + column.quoted() + " is null");
            }
            return value;
        }

        private @Nullable String text(@Nullable Column column) {
            byte[] value = column == null ? null : values[position(column)];
            return value == null ? null : new String(value, UTF_8);
        }
    }
}
