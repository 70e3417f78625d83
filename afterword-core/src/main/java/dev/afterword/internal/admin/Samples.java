package dev.afterword.internal.admin;

import dev.afterword.admin.Monitor;
import dev.afterword.admin.Status;
import dev.afterword.internal.db.Sql;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps a day of lag and throughput for the charts: in the database or, without Afterword's schema, in this process. */
final class Samples {
    private static final Duration KEPT = Duration.ofDays(1);
    private static final long STEP_SECONDS = 10;
    private static final int POINTS = 360;
    private static final String ALL = "";

    // Times fall on whole steps, so any number of dashboards keep one sample for each.
    private static final String ADD = """
            insert into afterword.sample (store, at, queue, lag_seconds, sent_last_minute)
            select ?, ?, * from unnest(?::text[], ?::float8[], ?::bigint[]) on conflict do nothing
            """;
    private static final String TRIM = """
            delete from afterword.sample where ctid = any (array(
                select ctid from afterword.sample where at < ? order by at limit 100000 for update skip locked))
            """;
    private static final String READ = """
            select total.at, coalesce(own.lag_seconds, 0) as lag, coalesce(own.sent_last_minute, 0) as sent
            from afterword.sample total
            left join afterword.sample own on own.store = total.store and own.at = total.at and own.queue = ?
            where total.store = ? and total.queue = '' and total.at >= ? order by total.at
            """;

    private final AdminContext context;
    private final NavigableMap<Instant, Map<String, Point>> own = new ConcurrentSkipListMap<>();

    Samples(AdminContext context) {
        this.context = context;
    }

    private record Point(double lagSeconds, long sentLastMinute) {
        static final Point IDLE = new Point(0, 0);

        Monitor.Sample at(Instant time) {
            return new Monitor.Sample(time, Duration.ofMillis(Math.round(lagSeconds * 1000)), sentLastMinute / 60.0);
        }
    }

    void remember(Status status) {
        Instant at = Instant.ofEpochSecond(status.at().getEpochSecond() / STEP_SECONDS * STEP_SECONDS);
        var points = new TreeMap<String, Point>();
        status.watchedQueues()
                .forEach(queue ->
                        points.put(queue.name(), new Point(queue.lag().toMillis() / 1000.0, queue.sentLastMinute())));
        points.values().removeIf(Point.IDLE::equals);
        points.put(
                ALL,
                new Point(
                        status.lag().toMillis() / 1000.0,
                        points.values().stream()
                                .mapToLong(Point::sentLastMinute)
                                .sum()));
        if (context.hasSchema()) {
            context.database()
                    .run(
                            ADD,
                            context.name(),
                            at,
                            points.keySet().toArray(String[]::new),
                            points.values().stream()
                                    .mapToDouble(Point::lagSeconds)
                                    .toArray(),
                            points.values().stream()
                                    .mapToLong(Point::sentLastMinute)
                                    .toArray());
            context.database().run(TRIM, at.minus(KEPT));
        } else {
            own.putIfAbsent(at, points);
            own.headMap(at.minus(KEPT)).clear();
        }
    }

    List<Monitor.Sample> read(@Nullable String only, Duration span) {
        String queue = Objects.requireNonNullElse(only, ALL);
        Instant from = context.now().minus(span);
        List<Monitor.Sample> samples = context.hasSchema()
                ? context.database()
                        .query(
                                READ,
                                row -> new Point(row.getDouble("lag"), row.getLong("sent")).at(Sql.instant(row, "at")),
                                queue,
                                context.name(),
                                from)
                : own.tailMap(from).entrySet().stream()
                        .map(entry ->
                                entry.getValue().getOrDefault(queue, Point.IDLE).at(entry.getKey()))
                        .toList();
        long width = Math.max(STEP_SECONDS, Math.min(span.toSeconds(), KEPT.toSeconds()) / POINTS);
        return samples.stream()
                .collect(Collectors.groupingBy(
                        sample -> sample.at().getEpochSecond() / width, TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(Samples::merge)
                .toList();
    }

    // The worst lag, so that a spike stays visible in a long span.
    private static Monitor.Sample merge(List<Monitor.Sample> samples) {
        return new Monitor.Sample(
                samples.get(0).at(),
                samples.stream()
                        .map(Monitor.Sample::lag)
                        .max(Comparator.naturalOrder())
                        .orElseThrow(),
                samples.stream()
                        .mapToDouble(Monitor.Sample::sentPerSecond)
                        .average()
                        .orElseThrow());
    }
}
