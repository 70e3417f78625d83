package dev.afterword.internal.admin;

import dev.afterword.internal.RoutePatterns;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What relays have recorded about their routes: the retention, and whether they archive. It is kept in the database so
 * that it binds every pruner, also while those relays are down. An instance is what was recorded at one moment.
 */
final class RetentionRecords {
    private static final String READ = """
            select route, extract(epoch from keep) * 1000 as millis, archived from afterword.retention where store = ?
            """;
    // A row is written only if it says something new, or to show once an hour that its route is still served.
    private static final String RECORD = """
            begin isolation level read committed;
            insert into afterword.retention as r (store, route, keep, archived)
            select ?, route, greatest(millis * interval '1 ms', case when not ?::boolean then old.keep end),
                ?::boolean or coalesce(old.archived, false)
            from unnest(?::text[], ?::bigint[]) wanted (route, millis)
            left join (select * from afterword.retention where store = ?) old using (route)
            except
            select store, route, keep, archived from afterword.retention where recorded_at > now() - interval '1 hour'
            order by route
            on conflict (store, route) do update
            set keep = excluded.keep, archived = r.archived or ?::boolean, recorded_at = now();
            commit
            """;
    private static final String STOP_ARCHIVING =
            "update afterword.retention set archived = false where store = ? and route = ? and archived";
    private static final String FORGET = """
            begin isolation level read committed;
            delete from afterword.retention where ctid = any (array(
                select ctid from afterword.retention
                where not archived and recorded_at + keep < now() - interval '1 day' for update skip locked));
            delete from afterword.schedule where declared_at < now() - interval '30 days';
            commit
            """;
    private static final String KEPT_FOR = """
            select extract(epoch from now() - applied_at) * 1000 from afterword.schema_version
            where part = 'outbox' and version = 2
            """;

    private final Map<String, Entry> byRoute;
    private final List<Entry> patterns;

    private RetentionRecords(List<Entry> entries) {
        byRoute = entries.stream().collect(Collectors.toMap(Entry::route, entry -> entry));
        patterns = entries.stream()
                .filter(entry -> RoutePatterns.isPattern(entry.route))
                .toList();
    }

    private record Entry(String route, Duration keep, boolean archived) {}

    static RetentionRecords read(AdminContext context) {
        return new RetentionRecords(
                context.hasSchema()
                        ? context.database()
                                .query(
                                        READ,
                                        row -> new Entry(
                                                row.getString("route"),
                                                Duration.ofMillis((long) row.getDouble("millis")),
                                                row.getBoolean("archived")),
                                        context.name())
                        : List.of());
    }

    /** Records these routes' retentions. A route that is archived stays so, whatever a later relay says. */
    static void record(AdminContext context, Map<String, Duration> retentions, boolean archived, boolean mayShorten) {
        context.database()
                .run(
                        RECORD,
                        context.name(),
                        mayShorten,
                        archived,
                        retentions.keySet().toArray(String[]::new),
                        retentions.values().stream()
                                .mapToLong(Duration::toMillis)
                                .toArray(),
                        context.name(),
                        archived);
    }

    static boolean stopArchiving(AdminContext context, String route) {
        return context.hasSchema() && context.database().run(STOP_ARCHIVING, context.name(), route) > 0;
    }

    /** Forgets the routes and schedules that no relay has had for a long time. */
    static void forgetUnused(AdminContext context) {
        context.database().run(FORGET);
    }

    /** For how long the database has kept such records. Relays of format 1 left none. */
    static Duration keptFor(AdminContext context) {
        return context.database()
                .query(KEPT_FOR, row -> Duration.ofMillis((long) row.getDouble(1)))
                .get(0);
    }

    boolean isArchived(String queue) {
        return matching(queue).anyMatch(Entry::archived);
    }

    /** The longest retention of the recorded routes that match this queue. */
    Optional<Duration> retention(String queue) {
        return matching(queue).map(Entry::keep).max(Comparator.naturalOrder());
    }

    List<String> archivedRoutes() {
        return byRoute.values().stream()
                .filter(Entry::archived)
                .map(Entry::route)
                .sorted()
                .toList();
    }

    private Stream<Entry> matching(String queue) {
        return Stream.concat(
                Stream.ofNullable(byRoute.get(queue)),
                patterns.stream()
                        .filter(entry -> RoutePatterns.routeOf(queue, List.of(entry.route))
                                .isPresent()));
    }
}
