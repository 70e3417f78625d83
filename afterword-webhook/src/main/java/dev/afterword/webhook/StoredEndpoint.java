package dev.afterword.webhook;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.RateLimit;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's row, still encrypted.
 *
 * @param withdrawnBefore when an earlier endpoint of this name was removed, whose messages are not this one's
 */
@SuppressWarnings("ArrayRecordComponent") // rows are never compared
record StoredEndpoint(
        String name,
        String tenant,
        List<String> topics,
        @Nullable RateLimit rate,
        byte[] encrypted,
        int revision,
        Instant createdAt,
        @Nullable String disabledBecause,
        @Nullable Instant failingSince,
        Instant withdrawnBefore) {
    /** A condition follows it. */
    static final String SELECT = """
            select e.*, coalesce((select removed_at from afterword.endpoint_removal where name = e.name), 'epoch') as removed_at
            from afterword.endpoint e where
            """;

    static StoredEndpoint read(ResultSet row) throws SQLException {
        int attempts = row.getInt("rate_attempts");
        return new StoredEndpoint(
                row.getString("name"),
                row.getString("tenant"),
                List.of((String[]) row.getArray("topics").getArray()),
                attempts == 0 ? null : RateLimit.of(attempts, Duration.ofMillis(row.getLong("rate_millis"))),
                row.getBytes("encrypted"),
                row.getInt("revision"),
                requireNonNull(EndpointSql.instant(row, "created_at")),
                row.getString("disabled_because"),
                EndpointSql.instant(row, "failing_since"),
                requireNonNull(EndpointSql.instant(row, "removed_at")));
    }

    /** What the encryption is bound to. A name holds no space. */
    static String owner(String name, String tenant) {
        return name + " " + tenant;
    }

    String queue() {
        return Endpoint.QUEUE_PREFIX + name;
    }

    EndpointSecrets secrets(EndpointKeys keys) {
        return EndpointSecrets.read(keys.decrypt(owner(name, tenant), encrypted)
                .orElseThrow(() -> new AfterwordException(
                        "The endpoint " + name + " was encrypted with a key that is not among the configured ones")));
    }

    Endpoint.State state(EndpointKeys keys) {
        EndpointSecrets secrets = secrets(keys);
        return new Endpoint.State(
                new Endpoint(name, tenant, secrets.url(), topics, secrets.headers(), rate),
                createdAt,
                disabledBecause,
                failingSince);
    }
}
