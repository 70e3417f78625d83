package dev.afterword.internal.table;

import dev.afterword.Message;
import dev.afterword.internal.db.Sql;
import java.security.SecureRandom;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** How a row keeps what the table has no column for. */
final class Rows {
    /** The columns that {@link #message} reads. */
    static final String MESSAGE = """
            id, queue, priority, attempts, created_at, dispatched_at, coalesce(payload::text, 'null') as body
            """;

    /** The status code stands at the start of the error, as in {@code [503] }. */
    static final String STATUS_CODE = "substring(error_message from '^\\[(\\d{1,9})\\] ')";

    static final String ERROR = "regexp_replace(error_message, '^\\[\\d{1,9}\\] ', '')";

    /** Expiries are counted in the error, so any failed attempt starts the count again. */
    static final String EXPIRED = "'Leases in a row that ran out: '";

    static final String EXPIRIES = "(case when starts_with(error_message, " + EXPIRED + ")"
            + " then coalesce(substring(error_message from '\\d$')::integer, 0) else 0 end)";

    /** 0 for most rows, 2 for those that have outlived two relays, and 3 for those that must run alone. */
    static final String SUSPICION = "least(coalesce(nullif(" + EXPIRIES + ", 1), 0), 3)";

    private static final SecureRandom RANDOM = new SecureRandom();

    private Rows() {}

    static String error(@Nullable Integer statusCode, String error) {
        return statusCode == null ? error : "[" + statusCode + "] " + error;
    }

    /** A UUIDv7. */
    static UUID newId() {
        long random = RANDOM.nextLong();
        return new UUID(
                System.currentTimeMillis() << 16
                        | 0x7000
                        | ThreadLocalRandom.current().nextInt(0x1000),
                random >>> 2 | Long.MIN_VALUE);
    }

    /** A row that is being sent has a {@code dispatched_at} only if it was replayed. */
    static Message<byte[]> message(ResultSet row, boolean beingSent) throws SQLException {
        return new Message<>(
                row.getObject(1, UUID.class),
                Objects.requireNonNullElse(row.getString(2), ""),
                null,
                row.getInt(3),
                row.getBytes(7),
                Message.JSON,
                Map.of(),
                createdAt(row),
                row.getInt(4),
                beingSent && row.getObject(6) != null);
    }

    static Instant createdAt(ResultSet row) throws SQLException {
        return Objects.requireNonNullElse(Sql.instantOrNull(row, "created_at"), Instant.EPOCH);
    }

    /** A {@code ctid} such as {@code (7,2)} as one number. */
    static long position(String ctid) {
        int comma = ctid.indexOf(',');
        return Long.parseLong(ctid, 1, comma, 10) << 16 | Long.parseLong(ctid, comma + 1, ctid.length() - 1, 10);
    }

    static String ctid(long position) {
        return "(" + (position >> 16) + "," + (position & 0xFFFF) + ")";
    }
}
