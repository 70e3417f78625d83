package dev.afterword.internal.admin;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Status;
import dev.afterword.destination.Downstream;
import dev.afterword.internal.RoutePatterns;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.SharedState;
import dev.afterword.internal.store.StoreAdmin;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds a {@link Status} from the store's figures, the relays' heartbeats and the queues behind destinations. */
final class StatusReader {
    private static final String LOCK_NOT_AVAILABLE = "55P03";

    // A standby has no write position of its own.
    static final String WAL_HEAD = """
            select case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end as head
            """;
    // A captured table may be in another database, whose slot is not seen from here.
    private static final String SLOTS = """
            select coalesce(slot, slot_name) as name, coalesce(active, lag = '0') as active, date_part('epoch', lag) as lag,
                coalesce(lag_bytes, greatest(head - confirmed_flush_lsn, 0)) as lag_bytes,
                greatest(head - restart_lsn, lag_bytes, 0) as retained_bytes, problem
            from afterword.capture_status full join (
                select * from pg_replication_slots where database = current_database()) slots on slot = slot_name,
                (%s) wal
            where slot is not null or starts_with(slot_name, 'afterword') order by 1
            """.formatted(WAL_HEAD);

    private static final String SCHEDULES = """
            select *, next_at < now() - interval '1 minute' as overdue from afterword.schedules where store = ? order by name
            """;

    private static final String ENDPOINTS = """
            select 'endpoint.' || name as queue,
                case when disabled_because is not null then clock_timestamp() else coalesce(failed_at, 'epoch') end as at
            from afterword.endpoint
            """;

    private StatusReader() {}

    private static Map<String, Instant> endpoints(AdminContext context) {
        return context.store().table() != null
                ? Map.of()
                : context
                        .database()
                        .query(ENDPOINTS, row -> Map.entry(row.getString("queue"), Sql.instant(row, "at")))
                        .stream()
                        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    static Status read(AdminContext context, Destinations destinations) {
        // The clock first: a message that is sent while the figures are read must not gain that time as lag.
        Instant now = context.now();
        var figures = new TreeMap<String, StoreAdmin.Figures>();
        figures(context).forEach(queue -> figures.put(queue.queue(), queue));
        figures.remove(RoutePatterns.DOCTORS_QUEUE);
        LiveRelays live = context.liveRelays();
        Stream.concat(live.queues(), destinations.namedQueues())
                .forEach(name -> figures.putIfAbsent(name, new StoreAdmin.Figures(name, null, 0, 0, 0, 0, 0, 0)));
        Set<String> withJobs = destinations.behind(figures.keySet()).keySet();
        return new Status(
                now,
                figures.values().stream()
                        .map(queue -> queue(
                                queue,
                                now,
                                live,
                                destinations.ask(
                                        queue.queue(),
                                        jobs -> withJobs.contains(queue.queue())
                                                ? Optional.of(jobs.backlog())
                                                : Optional.empty())))
                        .toList(),
                live.relays().stream()
                        .map(relay -> new Status.LiveRelay(
                                relay.id(),
                                relay.name(),
                                relay.startedAt(),
                                relay.state().routes()))
                        .toList(),
                live.known(),
                context.store().table() == null ? context.database().query(SLOTS, StatusReader::slot) : List.of(),
                live.problems(),
                context.messages().subscribers(),
                context.messages().unrouted(),
                live.known() ? context.database().query(SCHEDULES, StatusReader::schedule, context.name()) : List.of(),
                endpoints(context));
    }

    private static List<StoreAdmin.Figures> figures(AdminContext context) {
        try {
            return context.messages().figures();
        } catch (AfterwordException e) {
            if (!Database.stateOf(e).equals(LOCK_NOT_AVAILABLE)) {
                throw e;
            }
            throw new AfterwordException(
                    "The outbox's tables are locked, so nothing may be getting delivered: " + e.getMessage() + ". "
                            + new ServerChecks(context.database())
                                    .lockHolders(context.store().table()).stream()
                                            .map(Admin.Finding::text)
                                            .collect(Collectors.joining(" ")),
                    e);
        }
    }

    private static Status.ScheduleStatus schedule(ResultSet row) throws SQLException {
        return new Status.ScheduleStatus(
                row.getString("name"),
                row.getString("cron"),
                row.getString("zone"),
                row.getString("target"),
                Sql.instantOrNull(row, "last_at"),
                Sql.instantOrNull(row, "next_at"),
                row.getBoolean("overdue"));
    }

    private static Status.Slot slot(ResultSet row) throws SQLException {
        return new Status.Slot(
                row.getString("name"),
                row.getBoolean("active"),
                Duration.ofMillis(Math.round(row.getDouble("lag") * 1000)),
                row.getLong("lag_bytes"),
                row.getLong("retained_bytes"),
                row.getString("problem"));
    }

    private static Status.QueueStatus queue(
            StoreAdmin.Figures figures, Instant now, LiveRelays live, Destinations.Answer<Downstream.Backlog> jobs) {
        String name = figures.queue();
        Instant oldest = figures.oldestDue();
        SharedState.Pause pause = live.pauses().get(name);
        return new Status.QueueStatus(
                name,
                oldest == null || oldest.isAfter(now) ? Duration.ZERO : Duration.between(oldest, now),
                figures.backlog(),
                figures.delayed(),
                figures.dead(),
                figures.held(),
                figures.blockedKeys(),
                figures.sentLastMinute(),
                pause == null ? null : pause.by(),
                pause == null ? null : pause.at(),
                live.breaker(name).orElse(null),
                live.serves(name),
                jobs.value(),
                jobs.error());
    }
}
