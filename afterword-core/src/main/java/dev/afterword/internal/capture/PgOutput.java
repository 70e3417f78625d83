package dev.afterword.internal.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.AfterwordException;
import java.io.ByteArrayOutputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads version 1 of the {@code pgoutput} protocol, in which a transaction is sent whole once it has committed. */
final class PgOutput {
    /** The oids of types. {@code RAW} is no type: it marks a value that a query has read, which needs no decoding. */
    static final int RAW = 0;

    static final int BYTEA = 17;
    static final int OID = 26;
    static final int JSON = 114;
    static final int JSONB = 3802;

    private static final int FIRST_USER_OID = 16_384;
    private static final Instant POSTGRES_EPOCH = Instant.parse("2000-01-01T00:00:00Z");

    private final Map<Integer, Shape> shapes = new HashMap<>();
    private final Listener listener;

    PgOutput(Listener listener) {
        this.listener = listener;
    }

    /** A table's columns at some position in the WAL, with the oids of their types. */
    record Shape(List<String> names, List<Integer> types) {}

    /** What the messages say. */
    interface Listener {
        void begin();

        /** Each value is in PostgreSQL's text form, or null. */
        void insert(Shape shape, byte[][] values);

        /** {@code end} is the position from which the next transaction is read. */
        void commit(long end, Instant at);
    }

    static boolean isUserType(int oid) {
        return Integer.compareUnsigned(oid, FIRST_USER_OID) >= 0;
    }

    /** Throws rather than pass over a message that it does not understand, which could be a row. */
    void read(ByteBuffer message) {
        try {
            byte kind = message.get();
            switch (kind) {
                case 'B' -> listener.begin();
                case 'C' -> commit(message);
                case 'R' -> relation(message);
                case 'I' -> insert(message);
                case 'O', 'Y', 'U', 'D', 'T' -> {
                    // Origins, types, and changes that are not inserts.
                }
                default -> throw malformed("a message of the unknown kind " + kind);
            }
        } catch (BufferUnderflowException e) {
            throw malformed("a message that is cut short");
        }
    }

    /** Reads a length, which is -1 for null, and that many bytes. Binary COPY has the same form. */
    static byte @Nullable [] value(ByteBuffer message) {
        int length = message.getInt();
        if (length < -1 || length > message.remaining()) {
            throw malformed("a value that is cut short");
        }
        if (length < 0) {
            return null;
        }
        var value = new byte[length];
        message.get(value);
        return value;
    }

    private void commit(ByteBuffer message) {
        message.get(); // flags
        message.getLong(); // where the commit record starts
        long end = message.getLong();
        listener.commit(end, POSTGRES_EPOCH.plusMillis(message.getLong() / 1000));
    }

    private void relation(ByteBuffer message) {
        int oid = message.getInt();
        text(message); // schema
        text(message); // table
        message.get(); // replica identity
        var shape = new Shape(new ArrayList<>(), new ArrayList<>());
        for (int left = message.getShort(); left > 0; left--) {
            message.get(); // flags
            shape.names.add(text(message));
            shape.types.add(message.getInt());
            message.getInt(); // type modifier
        }
        shapes.put(oid, shape);
    }

    private void insert(ByteBuffer message) {
        Shape shape = shapes.get(message.getInt());
        if (shape == null || message.get() != 'N' || message.getShort() != shape.names.size()) {
            throw malformed("a row that does not fit its table");
        }
        var values = new byte[shape.names.size()][];
        for (int i = 0; i < values.length; i++) {
            byte kind = message.get();
            if (kind == 't') {
                values[i] = value(message);
            } else if (kind != 'n') {
                throw malformed("a value of the unknown kind " + kind);
            }
        }
        listener.insert(shape, values);
    }

    private static String text(ByteBuffer message) {
        var bytes = new ByteArrayOutputStream();
        for (byte next = message.get(); next != 0; next = message.get()) {
            bytes.write(next);
        }
        return bytes.toString(UTF_8);
    }

    private static AfterwordException malformed(String what) {
        return new AfterwordException("The replication stream sent " + what);
    }
}
