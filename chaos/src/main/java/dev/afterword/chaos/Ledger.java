package dev.afterword.chaos;

import dev.afterword.testsupport.TestDatabase;
import java.sql.Array;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import javax.sql.DataSource;

/** What was committed, what had an effect, and the comparison of the two. Neither table enforces anything. */
final class Ledger {
    static final String TABLES = """
            create table ledger (id uuid, serial bigint, key text);
            create table effect (id uuid, position bigint generated always as identity)
            """;

    private static final String CHECK = """
            select array[
                (select count(*) from ledger),
                (select count(*) from ledger l where not exists (select from effect e where e.id = l.id)),
                (select count(*) from effect e where not exists (select from ledger l where l.id = e.id)),
                (select count(*) from (
                    select position < lag(position) over (partition by key order by serial) as early
                    from ledger join effect using (id) where key is not null) keyed where early),
                (select count(*) - count(distinct id) from effect)]
            """;

    private Ledger() {}

    /** All but {@code committed} must be zero. */
    record Findings(long committed, long lost, long fromRollbacks, long outOfOrder, long repeatedEffects) {
        boolean clean() {
            return lost + fromRollbacks + outOfOrder + repeatedEffects == 0;
        }
    }

    static void write(Connection tx, List<UUID> ids, List<Event> events) throws SQLException {
        TestDatabase.execute(
                tx,
                "insert into ledger select * from unnest(?::uuid[], ?, ?::text[])",
                ids.stream().map(UUID::toString).toArray(String[]::new),
                events.stream().mapToLong(Event::serial).toArray(),
                events.stream().map(Event::key).toArray(String[]::new));
    }

    static void effect(Connection tx, UUID id) throws SQLException {
        TestDatabase.execute(tx, "insert into effect values (?)", id);
    }

    /** The same for many, through the inbox's SQL function. Returns how many were no repeats. */
    static int effectsOnce(Connection tx, String consumer, List<Arrival> arrivals) throws SQLException {
        return TestDatabase.execute(
                        tx,
                        "insert into effect select id::uuid from unnest(?::text[]) id where afterword.first_time(?, id) returning 1",
                        arrivals.stream()
                                .map(arrival -> arrival.id().toString())
                                .toArray(String[]::new),
                        consumer)
                .size();
    }

    static Findings check(DataSource source) throws SQLException {
        try (Connection connection = source.getConnection()) {
            var counts =
                    (Long[]) ((Array) TestDatabase.execute(connection, CHECK).get(0)).getArray();
            return new Findings(counts[0], counts[1], counts[2], counts[3], counts[4]);
        }
    }
}
