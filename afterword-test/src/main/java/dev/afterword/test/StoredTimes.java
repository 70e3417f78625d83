package dev.afterword.test;

import dev.afterword.RetryPolicy;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads and moves the times in an outbox's tables, for {@link KitClock}. It finds their columns in the catalog, so that a
 * table which Afterword gains is not left behind in time.
 */
record StoredTimes(KitSchema schema) {
    private static final String UPDATES = """
            select format('update %s set %s', attrelid::regclass,
                          string_agg(format('%1$I = %1$I - ?::interval', attname), ', '))
            from pg_attribute join pg_class c on c.oid = attrelid join pg_namespace n on n.oid = relnamespace
            where atttypid in ('timestamptz'::regtype, 'timestamp'::regtype) and attgenerated = ''
              and relkind in ('r', 'p') and not relispartition and (nspname = ? or c.oid = to_regclass(nullif(?, '')))
            group by attrelid
            """;
    private static final String NEXT_DUE = """
            select format('select min(%1$I) from %2$s where %1$I > ?::timestamptz and isfinite(%1$I)', attname, attrelid::regclass)
            from pg_attribute join pg_class c on c.oid = attrelid join pg_namespace n on n.oid = relnamespace
            where attname in ('ready_at', 'due_at') and relkind = 'r' and nspname = ?
            """;
    private static final String OWN_RETRIES = """
            select distinct processing_started_at::timestamptz, attempts from %s
            where status::text = 'pending' and attempts > 0 and processing_started_at is not null
            """;

    Instant now() {
        return times("select clock_timestamp()").findFirst().orElseThrow();
    }

    void moveBack(Duration span) {
        // Rounded up, so that what is due after exactly this span has become due.
        String interval = "'%d.%06d seconds'"
                .formatted(span.plusNanos(999).toSeconds(), span.plusNanos(999).toNanosPart() / 1000);
        List<String> updates = database()
                .run(
                        UPDATES,
                        row -> row.getString(1),
                        schema.name(),
                        schema.ownTable() == null ? "" : schema.ownTable());
        database().run(String.join(";", updates).replace("?::interval", interval + "::interval"), row -> true);
    }

    /** How long it is until the first message that was not yet due at that time becomes due. */
    Optional<Duration> untilNextDue(Instant after, List<RetryPolicy> retries) {
        Stream<Instant> due = schema.ownTable() == null
                ? database().run(NEXT_DUE, row -> row.getString(1), schema.name()).stream()
                        .flatMap(sql -> times(sql, after.atOffset(ZoneOffset.UTC)))
                : ownRetries(retries).filter(after::isBefore);
        return due.min(Comparator.naturalOrder())
                .map(first -> Duration.between(now(), first))
                .map(wait -> wait.isNegative() ? Duration.ZERO : wait);
    }

    // Such a table stores no due time: a row is due one backoff after its attempt. Trying every route's backoff on
    // every
    // row only adds harmless stops.
    private Stream<Instant> ownRetries(List<RetryPolicy> retries) {
        return database()
                .run(OWN_RETRIES.formatted(schema.ownTableInSql()), row -> {
                    Instant attempted = row.getObject(1, OffsetDateTime.class).toInstant();
                    int attempts = row.getInt(2);
                    return retries.stream().map(retry -> attempted.plus(retry.backoff(attempts, 0)));
                })
                .stream()
                .flatMap(times -> times);
    }

    private Stream<Instant> times(String sql, Object... parameters) {
        return database()
                .run(sql, row -> Optional.ofNullable(row.getObject(1, OffsetDateTime.class)), parameters)
                .stream()
                .flatMap(Optional::stream)
                .map(OffsetDateTime::toInstant);
    }

    private KitDatabase database() {
        return schema.database();
    }
}
