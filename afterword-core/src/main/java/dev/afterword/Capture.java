package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.internal.table.TableName;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A table whose inserts a relay takes in from the WAL; give it to {@link Relay.Builder#capture}. The default columns are
 * those of Debezium's outbox router. Each {@code with} method returns a copy.
 *
 * @param url the JDBC URL of the database that has the table, with no pooler between; the outbox may be in another
 * @param slot the name of the slot and the publication; if null, it is made of the database's name and the table's
 * @param keyColumn null for messages with no key, which are not ordered
 * @param typeColumn becomes the header {@code type}; null for none
 * @param contentType of the payloads; if null, JSON, or {@code application/octet-stream} for a {@code bytea} column
 * @param existingRows whether the first start takes in the rows that are there already
 */
public record Capture(
        String url,
        String table,
        @Nullable String user,
        @Nullable String password,
        @Nullable String slot,
        String idColumn,
        String queueColumn,
        @Nullable String keyColumn,
        @Nullable String typeColumn,
        String payloadColumn,
        @Nullable String contentType,
        boolean existingRows) {

    private static final Pattern SLOT = Pattern.compile("[a-z_][a-z0-9_]{0,62}");

    public Capture {
        if (!requireNonNull(url, "The URL is null").startsWith("jdbc:postgresql:")) {
            throw new IllegalArgumentException("The URL for capture must begin with jdbc:postgresql:");
        }
        table = new TableName(table).toString();
        if (slot != null && !SLOT.matcher(slot).matches()) {
            throw new IllegalArgumentException("The slot name " + Texts.quote(slot)
                    + " is not valid: use up to 63 lower-case letters, digits and _, and no digit first");
        }
        requireNonNull(idColumn, "The id column is null");
        requireNonNull(queueColumn, "The queue column is null");
        requireNonNull(payloadColumn, "The payload column is null");
        if (contentType != null) {
            Limits.checkContentType(contentType);
        }
    }

    /** Captures {@code name} or {@code schema.name} in the database at this JDBC URL. */
    public static Capture of(String url, String table) {
        return new Capture(
                url, table, null, null, null, "id", "aggregatetype", "aggregateid", "type", "payload", null, true);
    }

    /** For a URL that does not hold them. */
    public Capture withCredentials(@Nullable String name, @Nullable String secret) {
        return copy(copy -> {
            copy.user = name;
            copy.password = secret;
        });
    }

    public Capture withSlot(String name) {
        return copy(copy -> copy.slot = name);
    }

    /** A UUID there becomes the message's id; any other value gives an id that is always the same. */
    public Capture withIdColumn(String name) {
        return copy(copy -> copy.id = name);
    }

    public Capture withQueueColumn(String name) {
        return copy(copy -> copy.queue = name);
    }

    public Capture withKeyColumn(@Nullable String name) {
        return copy(copy -> copy.key = name);
    }

    public Capture withTypeColumn(@Nullable String name) {
        return copy(copy -> copy.type = name);
    }

    public Capture withPayloadColumn(String name) {
        return copy(copy -> copy.payload = name);
    }

    public Capture withContentType(String value) {
        return copy(copy -> copy.contentType = value);
    }

    public Capture withExistingRows(boolean value) {
        return copy(copy -> copy.existingRows = value);
    }

    /** Leaves out the URL and the password. */
    @Override
    public String toString() {
        return "capture of " + table;
    }

    private Capture copy(Consumer<Copy> change) {
        var c = new Copy(this);
        change.accept(c);
        return new Capture(
                url,
                table,
                c.user,
                c.password,
                c.slot,
                c.id,
                c.queue,
                c.key,
                c.type,
                c.payload,
                c.contentType,
                c.existingRows);
    }

    private static final class Copy {
        @Nullable
        String user;

        @Nullable
        String password;

        @Nullable
        String slot;

        String id;
        String queue;

        @Nullable
        String key;

        @Nullable
        String type;

        String payload;

        @Nullable
        String contentType;

        boolean existingRows;

        Copy(Capture of) {
            user = of.user;
            password = of.password;
            slot = of.slot;
            id = of.idColumn;
            queue = of.queueColumn;
            key = of.keyColumn;
            type = of.typeColumn;
            payload = of.payloadColumn;
            contentType = of.contentType;
            existingRows = of.existingRows;
        }
    }
}
