package dev.afterword.webhook;

import dev.afterword.support.Durations;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes a relay's attempts to the delivery log in batches, and disables the endpoints that they show to be gone. It
 * works apart from the deliveries, so a crash can lose the last lines of the log, but never a message.
 */
final class EndpointLog {
    private static final int MOST_WAITING = 50_000;
    private static final int BATCH = 5000;
    private static final int GONE = 410;

    // The join leaves out an endpoint that was removed meanwhile.
    private static final String INSERT = """
            with line as (
                select * from unnest(?::text[], ?::text[], ?::uuid[], ?::text[], ?::integer[], ?::bigint[], ?::integer[],
                    ?::boolean[], ?::integer[], ?::text[]) with ordinality
                    as line (endpoint, tenant, message_id, topic, attempt, at, millis, delivered, status, snippet, n))
            insert into afterword.endpoint_attempt
                (endpoint, tenant, message_id, topic, attempt, at, millis, delivered, status, snippet)
            select endpoint, line.tenant, message_id, topic, attempt, to_timestamp(at / 1000.0), millis, delivered, status, snippet
            from line join afterword.endpoint e on e.name = line.endpoint and e.tenant = line.tenant order by n
            """;

    // Rows that a business transaction is changing are skipped, here and below: the next attempt will do the same.
    private static final String RECOVERED = """
            update afterword.endpoint set failing_since = null where name in (
                select name from afterword.endpoint where name = any (?::text[]) and failing_since is not null
                for update skip locked)
            """;

    private static final String FAILED = """
            update afterword.endpoint set failed_at = now(), failing_since = coalesce(failing_since, now()) where name in (
                select name from afterword.endpoint where name = any (?::text[]) and disabled_because is null
                for update skip locked)
            returning name, tenant, failing_since <= now() - ?::bigint * interval '1 millisecond' as too_long
            """;

    private static final String PRUNE = """
            delete from afterword.endpoint_attempt where id in (
                select id from (select id, at from afterword.endpoint_attempt order by id limit 10000) oldest
                where at < now() - ?::bigint * interval '1 millisecond')
            """;

    private final EndpointSettings settings;
    private final BlockingQueue<Line> waiting = new LinkedBlockingQueue<>(MOST_WAITING);
    private final List<Line> unwritten = new ArrayList<>();

    private record Line(String tenant, Endpoint.Attempt attempt) {}

    private record Failing(String name, String tenant, boolean tooLong) {}

    EndpointLog(EndpointSettings settings) {
        this.settings = settings;
    }

    /** Never blocks. While the database is so far behind that the buffer is full, the line is dropped. */
    void add(String tenant, Endpoint.Attempt attempt) {
        var unused = waiting.offer(new Line(tenant, attempt));
    }

    synchronized void flush() {
        waiting.drainTo(unwritten, BATCH - unwritten.size());
        while (!unwritten.isEmpty()) {
            settings.outbox().inTransaction(tx -> {
                insert(tx);
                noteHealth(tx);
            });
            unwritten.clear();
            if (waiting.size() >= BATCH) {
                waiting.drainTo(unwritten, BATCH);
            }
        }
    }

    /** Deletes some lines that are past their retention, and returns whether there were any. */
    boolean prune() {
        return settings.sql().update(PRUNE, settings.logRetention().toMillis()) > 0;
    }

    private void insert(Connection tx) {
        settings.sql()
                .update(
                        tx,
                        INSERT,
                        column(Endpoint.Attempt::endpoint),
                        unwritten.stream().map(Line::tenant).toArray(String[]::new),
                        column(Endpoint.Attempt::messageId),
                        column(Endpoint.Attempt::topic),
                        column(Endpoint.Attempt::number),
                        column(attempt -> attempt.at().toEpochMilli()),
                        column(attempt -> attempt.duration().toMillis()),
                        column(Endpoint.Attempt::delivered),
                        column(Endpoint.Attempt::status),
                        column(Endpoint.Attempt::snippet));
    }

    private Object column(Function<Endpoint.Attempt, @Nullable Object> value) {
        return unwritten.stream()
                .map(line -> Objects.toString(value.apply(line.attempt()), null))
                .toArray(String[]::new);
    }

    private void noteHealth(Connection tx) {
        settings.sql().update(tx, RECOVERED, (Object)
                namesWhere(Endpoint.Attempt::delivered).toArray(String[]::new));
        Set<String> failed = namesWhere(attempt -> !attempt.delivered());
        if (failed.isEmpty()) {
            return;
        }
        Set<String> gone = namesWhere(attempt -> Objects.equals(attempt.status(), GONE));
        List<Failing> failing = settings.sql()
                .query(
                        tx,
                        FAILED,
                        row -> new Failing(row.getString("name"), row.getString("tenant"), row.getBoolean("too_long")),
                        failed.toArray(String[]::new),
                        settings.disableAfter().toMillis());
        for (Failing endpoint : failing) {
            if (gone.contains(endpoint.name())) {
                disable(tx, endpoint, "It answered 410 Gone");
            } else if (endpoint.tooLong()) {
                disable(tx, endpoint, "Every attempt has failed for " + Durations.format(settings.disableAfter()));
            }
        }
    }

    private Set<String> namesWhere(Predicate<Endpoint.Attempt> test) {
        return unwritten.stream()
                .map(Line::attempt)
                .filter(test)
                .map(Endpoint.Attempt::endpoint)
                .collect(Collectors.toSet());
    }

    private void disable(Connection tx, Failing endpoint, String reason) {
        if (new Endpoints(settings, null).disable(tx, endpoint.name(), reason)) {
            settings.outbox()
                    .publish(tx, Endpoints.DISABLED, new Endpoint.Disabled(endpoint.name(), endpoint.tenant(), reason));
        }
    }
}
