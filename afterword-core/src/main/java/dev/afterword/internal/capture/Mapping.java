package dev.afterword.internal.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.Message;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.table.Column;
import dev.afterword.internal.table.Relation;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Makes messages of rows, and holds them to the limits of staging. */
final class Mapping {
    /** The queue of a dead letter whose row names no valid one. */
    private static final String NO_QUEUE = "capture.malformed";

    private static final String BYTES = "application/octet-stream";
    private static final int JSON_OID = 114;
    private static final int JSONB_OID = 3802;
    private static final int MOST_REMEMBERED = 1024;
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private enum Role {
        ID,
        QUEUE,
        KEY,
        TYPE,
        PAYLOAD
    }

    private final Map<Role, Column> columns = new EnumMap<>(Role.class);
    private final String idPrefix;
    private final String contentType;
    private final String payloadType;
    private final Map<Role, Integer> places = new EnumMap<>(Role.class);
    // Most rows repeat a few of these.
    private final Set<String> validQueues = new HashSet<>();
    private final Map<String, String> headersOfType = new HashMap<>();
    private PgOutput.@Nullable Shape placed;

    /** Throws, naming them, if the table lacks columns. */
    Mapping(Capture capture, String database, Relation table) {
        var faults = new ArrayList<String>();
        find(Role.ID, capture.idColumn(), table, faults);
        find(Role.QUEUE, capture.queueColumn(), table, faults);
        find(Role.KEY, capture.keyColumn(), table, faults);
        find(Role.TYPE, capture.typeColumn(), table, faults);
        find(Role.PAYLOAD, capture.payloadColumn(), table, faults);
        if (!faults.isEmpty()) {
            throw new AfterwordException(
                    "Cannot capture " + table.name() + ": " + String.join("; ", faults) + ". Choose among its columns: "
                            + String.join(", ", table.columns().keySet()));
        }
        idPrefix = database + "." + table.name() + ":";
        payloadType = requireNonNull(columns.get(Role.PAYLOAD)).type();
        contentType =
                Objects.requireNonNullElse(capture.contentType(), payloadType.equals("bytea") ? BYTES : Message.JSON);
    }

    private void find(Role role, @Nullable String name, Relation table, List<String> faults) {
        if (name == null) {
            return;
        }
        List<Column> found = table.columns().values().stream()
                .filter(column -> table.columns().containsKey(name)
                        ? column.name().equals(name)
                        : column.name().equalsIgnoreCase(name))
                .toList();
        String purpose = Texts.quote(name) + " for the " + role.name().toLowerCase(Locale.ROOT);
        if (found.size() != 1) {
            faults.add("it has no column " + purpose);
        } else if (found.get(0).generated()) {
            faults.add("the column " + purpose + " is generated, so replication leaves it out");
        } else {
            columns.put(role, found.get(0));
        }
    }

    /** The columns that it reads. */
    Collection<Column> columns() {
        return columns.values();
    }

    /** The shape of a row of just {@link #columns}. */
    PgOutput.Shape ownShape() {
        return new PgOutput.Shape(
                columns().stream().map(Column::name).toList(),
                columns().stream()
                        .map(column -> column.type().matches("jsonb?") ? JSON_OID : 0)
                        .toList());
    }

    @SuppressWarnings("ReferenceEquality") // a shape stays one object until its table changes
    Captured map(PgOutput.Shape shape, byte[][] values) {
        if (shape != placed) {
            columns.forEach((role, column) -> places.put(role, shape.names().indexOf(column.name())));
            placed = shape;
        }
        var row = new Row(shape, values);
        row.check(row::readId);
        row.check(row::readQueue);
        row.check(row::readKey);
        row.check(row::readType);
        row.check(row::readPayload);
        return row.captured();
    }

    /** Keeps each part that is valid, so that a dead letter holds as much as it can. */
    private final class Row {
        private final PgOutput.Shape shape;
        private final byte[][] values;
        private @Nullable UUID id;
        private String queue = NO_QUEUE;
        private @Nullable String key;
        private @Nullable String headers;
        private String type = BYTES;
        private byte @Nullable [] payload;
        private @Nullable String fault;

        Row(PgOutput.Shape shape, byte[][] values) {
            this.shape = shape;
            this.values = values;
        }

        void check(Runnable part) {
            try {
                part.run();
            } catch (IllegalArgumentException e) {
                fault = fault == null
                        ? "The captured row is malformed: " + e.getMessage()
                        : fault + ". " + e.getMessage();
            }
        }

        void readId() {
            String text = new String(required(Role.ID), UTF_8);
            id = UUID_TEXT.matcher(text).matches()
                    ? UUID.fromString(text)
                    : UUID.nameUUIDFromBytes((idPrefix + text).getBytes(UTF_8));
        }

        void readQueue() {
            String name = new String(required(Role.QUEUE), UTF_8);
            if (!validQueues.contains(name)) {
                Limits.checkQueue(name);
                Limits.checkInLog(name);
                if (validQueues.size() < MOST_REMEMBERED) {
                    validQueues.add(name);
                }
            }
            queue = name;
        }

        void readKey() {
            byte[] value = value(Role.KEY);
            if (value != null && value.length > 0) {
                String text = new String(value, UTF_8);
                Limits.checkKey("key", text);
                key = text;
            }
        }

        void readType() {
            byte[] value = value(Role.TYPE);
            if (value != null) {
                if (headersOfType.size() > MOST_REMEMBERED) {
                    headersOfType.clear();
                }
                headers = headersOfType.computeIfAbsent(new String(value, UTF_8), text -> {
                    Limits.checkHeaders(Map.of("type", text));
                    return Json.ofHeaders(Map.of("type", text));
                });
            }
        }

        void readPayload() {
            byte[] bytes = required(Role.PAYLOAD);
            payload = bytes;
            if (payloadType.equals("bytea")) {
                bytes = HexFormat.of().parseHex(new String(bytes, UTF_8).replaceFirst("^\\\\x", ""));
                payload = bytes;
            }
            int oid = shape.types().get(places.getOrDefault(Role.PAYLOAD, -1));
            String problem = contentType.equals(Message.JSON) && oid != JSON_OID && oid != JSONB_OID
                    ? Json.problemWith(bytes)
                    : null;
            if (problem != null) {
                throw new IllegalArgumentException("The payload is not JSON: " + problem
                        + ". If it is something else, give capture a content type");
            }
            type = contentType;
            Limits.checkBetween("The size of the payload in bytes", bytes.length, 0, Limits.PAYLOAD_BYTES);
        }

        // With no payload to keep, the dead letter keeps the row.
        Captured captured() {
            UUID known = id == null ? UUID.randomUUID() : id;
            if (payload != null) {
                return new Captured(known, queue, key, headers, type, payload, fault);
            }
            var row = Json.MAPPER.createObjectNode();
            for (int i = 0; i < values.length; i++) {
                row.put(shape.names().get(i), values[i] == null ? null : new String(values[i], UTF_8));
            }
            return new Captured(
                    known, queue, key, headers, Message.JSON, Json.write(row).getBytes(UTF_8), fault);
        }

        private byte[] required(Role role) {
            byte[] value = value(role);
            if (value == null) {
                throw new IllegalArgumentException(
                        "The column " + requireNonNull(columns.get(role)).quoted() + " is null");
            }
            return value;
        }

        private byte @Nullable [] value(Role role) {
            int place = places.getOrDefault(role, -1);
            if (place < 0 && columns.containsKey(role)) {
                throw new IllegalArgumentException(
                        "The table had no column " + columns.get(role).quoted() + " at the time");
            }
            return place < 0 ? null : values[place];
        }
    }
}
