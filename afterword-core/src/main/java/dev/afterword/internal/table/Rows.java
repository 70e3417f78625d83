package dev.afterword.internal.table;

import dev.afterword.Message;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.PoisonRule;
import java.security.SecureRandom;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Reads a row as a message, and defines how a row keeps what the table has no column for. */
final class Rows {
    /** The columns that {@link #message} reads. */
    static final String MESSAGE = """
            {message id} as id, {queue} as queue, {priority} as priority, {attempts} as attempts,
            {created_at} as created_at, {dispatched_at} as dispatched_at, coalesce({payload}::text, 'null') as body,
            {row id} as row_id
            """;

    /** The status code stands at the start of the error, as in {@code [503] }. */
    static final String STATUS_CODE = "substring({error_message} from '^\\[(\\d{1,9})\\] ')";

    static final String ERROR = "regexp_replace({error_message}, '^\\[\\d{1,9}\\] ', '')";

    /** Expired leases are counted in the error, so any failed attempt starts the count again. */
    static final String EXPIRED = "'Leases in a row that ran out: '";

    static final String EXPIRIES = "(case when starts_with({error_message}, " + EXPIRED + ")"
            + " then coalesce(substring({error_message} from '\\d$')::integer, 0) else 0 end)";

    /** The expiries, rounded down to a threshold of the {@link PoisonRule}. A claim takes rows of one level. */
    static final String POISON_LEVEL = "(case when %1$s >= %2$s then %2$s when %1$s >= %3$s then %3$s else 0 end)"
            .formatted(EXPIRIES, PoisonRule.ALONE_AFTER, PoisonRule.CANDIDATE_AFTER);

    /** Carries the row's own id where that is not the message's. BullMQ makes it the job's id. */
    private static final String ROW_ID_HEADER = "afterword-row-id";

    private static final Instant EARLIEST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant LATEST = Instant.parse("9999-01-01T00:00:00Z");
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
        UUID id = row.getObject(1, UUID.class);
        String rowId = row.getString(8);
        return new Message<>(
                id,
                Objects.requireNonNullElse(row.getString(2), ""),
                null,
                row.getInt(3),
                row.getBytes(7),
                Message.JSON,
                rowId == null ? Map.of() : Map.of(ROW_ID_HEADER, rowId),
                createdAt(row),
                row.getInt(4),
                beingSent && row.getObject(6) != null);
    }

    /** The id of the row that {@link #message} read. */
    static String id(Message<?> message) {
        String rowId = message.headers().get(ROW_ID_HEADER);
        return rowId == null ? message.id().toString() : rowId;
    }

    /** A time as PostgreSQL reads it, which is with a year of four digits. */
    static String timestamp(Instant time) {
        return (time.isBefore(EARLIEST) ? EARLIEST : time.isAfter(LATEST) ? LATEST : time).toString();
    }

    /** As {@link #timestamp}, but a lower bound that is out of range becomes minus infinity. */
    static String lowerBound(Instant time) {
        return time.isBefore(EARLIEST) ? "-infinity" : timestamp(time);
    }

    static String upperBound(Instant time) {
        return time.isAfter(LATEST) ? "infinity" : timestamp(time);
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
