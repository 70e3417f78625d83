package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.internal.table.TableName;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table of yours whose rows a relay takes in as messages, {@linkplain #of from the WAL} or {@linkplain #polling by
 * polling}. Give it to {@link Relay.Builder#capture}. The default columns are those of Debezium's outbox router. Each
 * {@code with} method returns a copy, and says what its setting means.
 *
 * @param url the JDBC URL of the database whose WAL is read; null if the table is polled
 * @param mark how a polled row is marked as taken; null if the WAL is read
 */
public record Capture(
        @Nullable String url,
        String table,
        @Nullable String user,
        @Nullable String password,
        @Nullable String slot,
        @Nullable String idColumn,
        String queueColumn,
        @Nullable String keyColumn,
        @Nullable String typeColumn,
        String payloadColumn,
        @Nullable String contentType,
        boolean existingRows,
        @Nullable String queue,
        @Nullable String topic,
        @Nullable String topicColumn,
        @Nullable String tenantColumn,
        Map<String, String> headers,
        @Nullable String headersColumn,
        boolean tombstones,
        @Nullable Mark mark,
        @Nullable String orderColumn) {

    private static final Pattern SLOT = Pattern.compile("[a-z_][a-z0-9_]{0,62}");

    public Capture {
        if (mark == null && !requireNonNull(url, "The URL is null").startsWith("jdbc:postgresql:")) {
            throw new IllegalArgumentException("The URL for capture must begin with jdbc:postgresql:");
        }
        if (mark != null && (url != null || slot != null || !existingRows)) {
            throw new IllegalArgumentException(
                    "A polled table is in the outbox's database, and its mark says which rows"
                            + " are unsent. It takes no URL and no slot, and its existing rows cannot be left out");
        }
        if (mark == null && orderColumn != null) {
            throw new IllegalArgumentException("An order column needs a mark: the WAL brings rows in commit order");
        }
        table = new TableName(table).toString();
        if (slot != null && !SLOT.matcher(slot).matches()) {
            throw new IllegalArgumentException("The slot name " + Texts.quote(slot)
                    + " is not valid: use up to 63 lower-case letters, digits and _, and no digit first");
        }
        requireNonNull(queueColumn, "The queue column is null");
        requireNonNull(payloadColumn, "The payload column is null");
        Stream.concat(Stream.ofNullable(queue), Stream.ofNullable(topic)).forEach(Limits::checkInLog);
        Limits.checkHeaders(headers);
        headers = Map.copyOf(headers);
        if (contentType != null) {
            Limits.checkContentType(contentType);
        }
    }

    /**
     * How a polled table tells its unsent rows from the others.
     *
     * @param column null if a row is deleted once it is taken
     * @param unsent with {@code sent}, the values of a status column; null for a timestamp or a boolean
     */
    public record Mark(
            @Nullable String column,
            @Nullable String unsent,
            @Nullable String sent) {
        /** Every row in the table is unsent, and is deleted once it is taken. */
        public static final Mark DELETE = new Mark(null, null, null);

        public Mark {
            if ((unsent == null) != (sent == null) || (unsent != null && (column == null || unsent.equals(sent)))) {
                throw new IllegalArgumentException(
                        "A status as the mark needs its column, and two different values for unsent and sent");
            }
        }

        /** A timestamp that is null, or a boolean that is not true, until the row is taken. */
        public static Mark column(String name) {
            return new Mark(requireNonNull(name, "The column is null"), null, null);
        }

        /** A column that goes from one value to another. Rows with any third value are left alone. */
        public static Mark status(String column, String unsent, String sent) {
            return new Mark(column, unsent, sent);
        }
    }

    /**
     * Reads the inserts to {@code name} or {@code schema.name} from the WAL of the database at this JDBC URL, with no
     * pooler between. The outbox may be in another database.
     */
    public static Capture of(String url, String table) {
        return new Copy().toCapture(url, table, null);
    }

    /** Polls a table in the outbox's own database, over the outbox's pool. This needs no WAL and no special rights. */
    public static Capture polling(String table, Mark mark) {
        return new Copy().toCapture(null, table, requireNonNull(mark, "The mark is null"));
    }

    /** For a URL that does not hold them. */
    public Capture withCredentials(@Nullable String name, @Nullable String secret) {
        return copy(copy -> {
            copy.user = name;
            copy.password = secret;
        });
    }

    /** The name of the slot and the publication. By default it is made of the database's name and the table's. */
    public Capture withSlot(String name) {
        return copy(copy -> copy.slot = name);
    }

    /** A UUID there becomes the message's id, and any other value gives a UUID that is always the same. With null, ids are random. */
    public Capture withIdColumn(@Nullable String name) {
        return copy(copy -> copy.idColumn = name);
    }

    /** Sends each row to the queue that this column names. Of this and the next three methods, the last call counts. */
    public Capture withQueueColumn(String name) {
        return copy(copy -> copy.withNoTarget().queueColumn = requireNonNull(name, "The name is null"));
    }

    /** Sends every row to this queue. */
    public Capture withQueue(String name) {
        return copy(copy -> copy.withNoTarget().queue = requireNonNull(name, "The name is null"));
    }

    /** Publishes each row to the topic that this column names. */
    public Capture withTopicColumn(String name) {
        return copy(copy -> copy.withNoTarget().topicColumn = requireNonNull(name, "The name is null"));
    }

    /** Publishes every row to this topic. */
    public Capture withTopic(String name) {
        return copy(copy -> copy.withNoTarget().topic = requireNonNull(name, "The name is null"));
    }

    /** The key, by which messages are ordered; null for none. The default counts only if the table has it. */
    public Capture withKeyColumn(@Nullable String name) {
        return copy(copy -> copy.keyColumn = name);
    }

    /** Becomes the header {@code type}; null for none. The default counts only if the table has it. */
    public Capture withTypeColumn(@Nullable String name) {
        return copy(copy -> copy.typeColumn = name);
    }

    public Capture withTenantColumn(String name) {
        return copy(copy -> copy.tenantColumn = name);
    }

    public Capture withPayloadColumn(String name) {
        return copy(copy -> copy.payloadColumn = name);
    }

    /** Gives each message this header, such as {@code traceparent} or {@code row-id}, from this column unless it is null. */
    public Capture withHeader(String header, String column) {
        return copy(copy -> copy.headers.put(header, column));
    }

    /** A column of headers, as a JSON object or as {@code name=value} lines. */
    public Capture withHeadersColumn(String name) {
        return copy(copy -> copy.headersColumn = name);
    }

    /** By default JSON, or {@code application/octet-stream} for a {@code bytea} column. */
    public Capture withContentType(String value) {
        return copy(copy -> copy.contentType = value);
    }

    /** Whether a row with a key and a null payload is sent as a Kafka tombstone. By default it is a dead letter. */
    public Capture withTombstones(boolean value) {
        return copy(copy -> copy.tombstones = value);
    }

    /** Whether the first start takes in the rows that are there already, as it does by default. */
    public Capture withExistingRows(boolean value) {
        return copy(copy -> copy.existingRows = value);
    }

    /** What a polled table is read in the order of. By default that is a serial column, or else the time of creation. */
    public Capture withOrderColumn(String name) {
        return copy(copy -> copy.orderColumn = name);
    }

    /** Leaves out the URL and the password. */
    @Override
    public String toString() {
        return "capture of " + table;
    }

    private Capture copy(Consumer<Copy> change) {
        var copy = new Copy(this);
        change.accept(copy);
        return copy.toCapture(url, table, mark);
    }

    /** The settings that the {@code with} methods change, with their defaults. */
    private static final class Copy {
        private @Nullable String user;
        private @Nullable String password;
        private @Nullable String slot;
        private @Nullable String idColumn = "id";
        private String queueColumn = "aggregatetype";
        private @Nullable String keyColumn = "aggregateid";
        private @Nullable String typeColumn = "type";
        private String payloadColumn = "payload";
        private @Nullable String contentType;
        private boolean existingRows = true;
        private @Nullable String queue;
        private @Nullable String topic;
        private @Nullable String topicColumn;
        private @Nullable String tenantColumn;
        private final Map<String, String> headers = new HashMap<>();
        private @Nullable String headersColumn;
        private boolean tombstones;
        private @Nullable String orderColumn;

        Copy() {}

        Copy(Capture of) {
            user = of.user;
            password = of.password;
            slot = of.slot;
            idColumn = of.idColumn;
            queueColumn = of.queueColumn;
            keyColumn = of.keyColumn;
            typeColumn = of.typeColumn;
            payloadColumn = of.payloadColumn;
            contentType = of.contentType;
            existingRows = of.existingRows;
            queue = of.queue;
            topic = of.topic;
            topicColumn = of.topicColumn;
            tenantColumn = of.tenantColumn;
            headers.putAll(of.headers);
            headersColumn = of.headersColumn;
            tombstones = of.tombstones;
            orderColumn = of.orderColumn;
        }

        Copy withNoTarget() {
            queue = null;
            topic = null;
            topicColumn = null;
            return this;
        }

        Capture toCapture(@Nullable String url, String table, @Nullable Mark mark) {
            return new Capture(
                    url,
                    table,
                    user,
                    password,
                    slot,
                    idColumn,
                    queueColumn,
                    keyColumn,
                    typeColumn,
                    payloadColumn,
                    contentType,
                    existingRows,
                    queue,
                    topic,
                    topicColumn,
                    tenantColumn,
                    headers,
                    headersColumn,
                    tombstones,
                    mark,
                    orderColumn);
        }
    }
}
