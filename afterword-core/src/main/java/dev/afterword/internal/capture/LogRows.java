package dev.afterword.internal.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.Message;
import dev.afterword.internal.db.Database;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Rows for the log in COPY's binary form, which the server takes in at a fraction of the cost of an insert. */
final class LogRows {
    /** The signature, then no flags and no extension. */
    static final byte[] COPY_HEADER = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

    private static final String COPY =
            "copy afterword.log (id, wakes, queue, key, content_type, headers, payload) from stdin (format binary)";
    private static final short COLUMNS = 7;
    private static final int UUID_BYTES = 16;
    /** The count of columns, the id and the flag, with their lengths. */
    private static final int ROW_START_BYTES = 27;

    private static final int NULL = -1;

    private ByteBuffer data = ByteBuffer.wrap(COPY_HEADER.clone()).position(COPY_HEADER.length);
    private int count;

    int count() {
        return count;
    }

    void add(Captured row) {
        room(ROW_START_BYTES)
                .putShort(COLUMNS)
                .putInt(UUID_BYTES)
                .putLong(row.id().getMostSignificantBits())
                .putLong(row.id().getLeastSignificantBits())
                .putInt(1)
                .put((byte) (count == 0 ? 1 : 0));
        put(row.queue());
        put(row.key());
        put(row.contentType().equals(Message.JSON) ? null : row.contentType());
        put(row.headers());
        put(row.payload());
        count++;
    }

    void moveInto(Connection tx, Database database) throws SQLException {
        room(Short.BYTES).putShort((short) NULL);
        try {
            tx.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn(database.sql(COPY), new ByteArrayInputStream(data.array(), 0, data.position()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        data.position(COPY_HEADER.length);
        count = 0;
    }

    private void put(@Nullable String text) {
        if (text == null) {
            room(Integer.BYTES).putInt(NULL);
        } else {
            put(text.getBytes(UTF_8));
        }
    }

    private void put(byte[] value) {
        room(Integer.BYTES + value.length).putInt(value.length).put(value);
    }

    private ByteBuffer room(int bytes) {
        if (data.remaining() < bytes) {
            data = ByteBuffer.allocate(2 * data.position() + bytes).put(data.flip());
        }
        return data;
    }
}
