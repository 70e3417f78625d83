package dev.afterword.internal.store;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.schema.Migrations;
import dev.afterword.support.BackgroundTask;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What relays share through the database: pauses, outages, rate limits and heartbeats. Beside a table that the user
 * owns, it may not be installed. */
public final class SharedState {
    private static final String PAUSE = """
            with paused as (
                insert into afterword.queue (name, paused_at, paused_by) values (?, now(), ?)
                on conflict (name) do update set paused_at = now(), paused_by = excluded.paused_by
                where queue.paused_at is null returning name, paused_by)
            insert into afterword.action (store, operator, action, target) select ?, paused_by, 'pause', name from paused
            """;
    private static final String RESUME = """
            update afterword.queue set paused_at = null, paused_by = null where name = ? and paused_at is not null
            """;
    private static final String PAUSES =
            "select name, paused_at, paused_by from afterword.queue where paused_at is not null";
    // A relay of 0.1.0, which reports no problems, keeps its heartbeat after an upgrade but cannot claim from the log.
    private static final String LIVE = """
            select id, name, started_at, state from afterword.relay
            where alive_until > now() and state ->> 'table' is not distinct from ?
                and (state ->> 'table' is not null or state -> 'problems' is not null)
            order by started_at
            """;
    private static final String TIDY = """
            delete from afterword.rate_limit where ctid = any (array(
                select ctid from afterword.rate_limit where next_at < now() - interval '1 hour' for update skip locked))
            """;
    private static final String BEAT = """
            insert into afterword.relay (id, name, alive_until, state) values (?, ?, now() + ?::interval, ?::jsonb)
            on conflict (id) do update set alive_until = excluded.alive_until, state = excluded.state
            """;
    private static final String LEAVE = """
            delete from afterword.relay where id = ? or alive_until < now() - interval '1 day'
            """;
    private static final String RESERVE = """
            begin isolation level read committed;
            insert into afterword.rate_limit as a
            select name, spacing, clock_timestamp() + count * spacing
            from (values (?, ?::interval, ?::integer)) as wanted (name, spacing, count)
            on conflict (name, spacing) do update set next_at = greatest(a.next_at, clock_timestamp()) + ? * a.spacing
            returning date_part('epoch', next_at - ? * spacing - clock_timestamp());
            commit
            """;

    private static final String OUTAGE_BEGAN = """
            insert into afterword.queue (name, unreachable_since) values (?, now())
            on conflict (name) do update set unreachable_since = coalesce(queue.unreachable_since, now())
            returning date_part('epoch', now() - unreachable_since)
            """;
    private static final String OUTAGES_ENDED = """
            update afterword.queue set unreachable_since = null
            where name = any (?::text[]) and unreachable_since is not null
            """;

    private final Database database;

    public SharedState(Database database) {
        this.database = database;
    }

    /**
     * What a relay says of itself, as the JSON in {@code relay.state}.
     *
     * @param table the user's table that it serves, or null for the log
     * @param routes queue names and patterns
     * @param rates for each route with a rate limit, that limit in words
     * @param breakers for each queue whose breaker is open, the error
     * @param retentionSeconds null if it does not prune
     * @param problems the steps that have been failing or waiting for some seconds, as of the last heartbeat
     */
    public record RelayState(
            @Nullable String table,
            List<String> routes,
            Map<String, String> rates,
            Map<String, String> breakers,
            @Nullable Long retentionSeconds,
            List<BackgroundTask.Problem> problems) {
        public RelayState {
            // A relay of 0.1.0 writes none.
            problems = Objects.requireNonNullElse(problems, List.of());
        }
    }

    /** A relay that has reported lately. */
    public record LiveRelay(UUID id, String name, Instant startedAt, RelayState state) {}

    /** Who paused a queue, or why. */
    public record Pause(Instant at, String by) {}

    public boolean installed() {
        return Migrations.OUTBOX.installed(database) > 0;
    }

    /** Why this code may not use the schema, or null if it may. */
    public @Nullable String schemaProblem() {
        return Migrations.OUTBOX.problem(database);
    }

    /** Records that a queue's destination is unreachable, and returns for how long that has been so. */
    public Duration outageBegan(String queue) {
        return seconds(database.query(OUTAGE_BEGAN, row -> row.getDouble(1), queue));
    }

    public void outagesEnded(Collection<String> queues) {
        database.run(OUTAGES_ENDED, (Object) queues.toArray(String[]::new));
    }

    /** Pauses a queue and notes that in the audit log of this table, or with "" of the log. False if it was paused. */
    public boolean pause(String queue, String by, String table) {
        return database.run(PAUSE, queue, by, table) > 0;
    }

    /** False if the queue was not paused. */
    public boolean resume(String queue) {
        return database.run(RESUME, queue) > 0;
    }

    public Map<String, Pause> pauses() {
        return database
                .query(
                        PAUSES,
                        row -> Map.entry(
                                row.getString("name"),
                                new Pause(Sql.instant(row, "paused_at"), row.getString("paused_by"))))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    /** The live relays of this table, or with null of the log. */
    public List<LiveRelay> relays(@Nullable String table) {
        return database.query(
                LIVE,
                row -> new LiveRelay(
                        row.getObject("id", UUID.class),
                        row.getString("name"),
                        Sql.instant(row, "started_at"),
                        Json.read(row.getString("state"), RelayState.class)),
                table);
    }

    /** Forgets rate limits that are no longer in use. */
    public void tidy() {
        database.run(TIDY);
    }

    public void beat(UUID relay, String name, Duration aliveFor, RelayState state) {
        database.run(BEAT, relay, name, aliveFor, Json.write(state));
    }

    public void leave(UUID relay) {
        database.run(LEAVE, relay);
    }

    /** Books this many starts, one each {@code spacing}, and returns the time until the first. */
    public Duration reserve(String name, Duration spacing, int count) {
        return seconds(database.query(RESERVE, row -> row.getDouble(1), name, spacing, count, count, count));
    }

    private static Duration seconds(List<Double> oneRow) {
        return Duration.ofNanos(Math.max(0, Math.round(oneRow.get(0) * 1e9)));
    }
}
