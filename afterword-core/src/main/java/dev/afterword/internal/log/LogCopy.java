package dev.afterword.internal.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.Message;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * Appends many rows to the log with COPY, which fills a page at a time and so writes less WAL than an insert. The rows
 * are sent as they are encoded, so the server works alongside, and a large call needs no copy in memory.
 */
public final class LogCopy {
    /** The signature of COPY's binary form, then no flags and no extension. */
    public static final byte[] HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

    private static final String BEGIN = "select afterword.begin_batch(), clock_timestamp() as now";
    private static final String COPY = """
            copy afterword.log (id, wakes, priority, deliver_at, queue, topic, tenant, key, content_type, headers, payload)
            from stdin (format binary)
            """;
    private static final short COLUMNS = 11;
    private static final int NULL = -1;
    private static final int BUFFER_BYTES = 32 << 10;
    /** Room for the columns of fixed size, with their lengths. */
    private static final int ROW_START_BYTES = 64;

    private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");

    private final CopyIn copy;
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES).put(HEADER);

    private LogCopy(CopyIn copy) {
        this.copy = copy;
    }

    /** A row that the caller has checked. It has either a queue or a topic, and its headers are JSON. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    public record Row(
            UUID id,
            @Nullable String queue,
            @Nullable String topic,
            @Nullable String tenant,
            @Nullable String key,
            int priority,
            @Nullable Instant deliverAt,
            String contentType,
            @Nullable String headers,
            byte[] payload) {}

    /** Must come before {@link #append} in the same transaction. Returns the database's time. */
    public static Instant begin(Connection tx, Database database) throws SQLException {
        return Sql.query(tx, database.sql(BEGIN), row -> Sql.instant(row, "now"))
                .get(0);
    }

    public static void append(Connection tx, Database database, Iterator<Row> rows) throws SQLException {
        CopyIn copy = tx.unwrap(PGConnection.class).getCopyAPI().copyIn(database.sql(COPY));
        try {
            new LogCopy(copy).send(rows);
        } finally {
            if (copy.isActive()) {
                copy.cancelCopy();
            }
        }
    }

    private void send(Iterator<Row> rows) throws SQLException {
        // One row is enough to wake the relays.
        for (boolean wakes = true; rows.hasNext(); wakes = false) {
            put(rows.next(), wakes);
        }
        room(Short.BYTES).putShort((short) NULL);
        flush();
        copy.endCopy();
    }

    private void put(Row row, boolean wakes) throws SQLException {
        room(ROW_START_BYTES).putShort(COLUMNS);
        buffer.putInt(2 * Long.BYTES)
                .putLong(row.id.getMostSignificantBits())
                .putLong(row.id.getLeastSignificantBits());
        buffer.putInt(1).put((byte) (wakes ? 1 : 0));
        buffer.putInt(Integer.BYTES).putInt(row.priority);
        if (row.deliverAt == null) {
            buffer.putInt(NULL);
        } else {
            buffer.putInt(Long.BYTES).putLong(ChronoUnit.MICROS.between(POSTGRES_EPOCH, row.deliverAt));
        }
        put(row.queue);
        put(row.topic);
        put(row.tenant);
        put(row.key);
        put(row.contentType.equals(Message.JSON) ? null : row.contentType);
        put(row.headers);
        put(row.payload);
    }

    private void put(@Nullable String text) throws SQLException {
        if (text == null) {
            room(Integer.BYTES).putInt(NULL);
        } else {
            put(text.getBytes(UTF_8));
        }
    }

    private void put(byte[] value) throws SQLException {
        room(Integer.BYTES).putInt(value.length);
        if (value.length > BUFFER_BYTES) {
            flush();
            copy.writeToCopy(value, 0, value.length);
        } else {
            room(value.length).put(value);
        }
    }

    private ByteBuffer room(int bytes) throws SQLException {
        if (buffer.remaining() < bytes) {
            flush();
        }
        return buffer;
    }

    private void flush() throws SQLException {
        copy.writeToCopy(buffer.array(), 0, buffer.position());
        buffer.clear();
    }
}
