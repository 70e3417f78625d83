package dev.afterword.chaos;

import dev.afterword.Draft;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.sql.DataSource;

/**
 * Records what was committed and what had an effect, and compares the two at the end. Its rows are written in the same
 * transactions as the messages and the effects, and its tables enforce nothing, so that a mistake shows as a count.
 */
final class Ledger {
    // A message's fate is 'owed' unless it is withdrawn: then it is 'forbidden' if that was surely in time, and
    // otherwise 'either'. A published message has no queue.
    static final String TABLES = """
            create table ledger (
                id uuid, serial bigint, key text, queue text, tenant text, fate text not null default 'owed');
            create index on ledger (serial);
            create table effect (id uuid, queue text, position bigint generated always as identity);
            create table owed_to_visitor (id uuid, queue text);
            create table departure (queue text, last_serial bigint);
            create table tick (id uuid, second bigint);
            create view owed as
                select id, coalesce(queue, '%s') as queue from ledger where fate = 'owed'
                union all
                select id, '%s' from ledger where queue is null and tenant = '%s'
                union all
                select id, queue from owed_to_visitor
            """.formatted(Subscribers.EVERYTHING, Subscribers.ONE_TENANT, Subscribers.TENANT);

    private Ledger() {}

    /** What must never happen, each with the query that counts it. */
    enum Mistake {
        LOST("from owed o where not exists (select from effect e where e.id = o.id and e.queue = o.queue)"),
        FROM_A_ROLLBACK("from effect e where not exists (select from ledger l where l.id = e.id)"),
        OUT_OF_ORDER("""
                from (
                    select position < lag(position) over (partition by e.queue, key order by serial) as early
                    from ledger join effect e using (id) where key is not null) keyed
                where early"""),
        EFFECTS_REPEATED("from (select from effect group by id, queue having count(*) > 1) repeated"),
        CANCELLED_YET_DELIVERED("from effect join ledger using (id) where fate = 'forbidden'"),
        TO_ANOTHER_TENANT("from effect e join ledger using (id) where e.queue = '%s' and tenant is distinct from '%s'"
                .formatted(Subscribers.ONE_TENANT, Subscribers.TENANT)),
        TICKS_REPEATED("from (select from tick group by second having count(distinct id) > 1) repeated"),
        AFTER_UNSUBSCRIBING(
                "from departure d join effect e using (queue) join ledger using (id) where serial > last_serial");

        private final String query;

        Mistake(String from) {
            query = "select count(*) " + from;
        }
    }

    /**
     * The outcome of the comparison.
     *
     * @param deliveries the effects, of which a published message has one for each subscriber
     * @param visits the subscriptions that began and ended during the run
     * @param withdrawn the timers that were cancelled, replaced or erased before their time
     */
    record Findings(
            long committed, long deliveries, long visits, long withdrawn, long ticks, Map<Mistake, Long> mistakes) {
        boolean clean() {
            return mistakes.values().stream().allMatch(count -> count == 0);
        }
    }

    static void write(Connection tx, List<UUID> ids, List<Draft> drafts) throws SQLException {
        List<Event> events =
                drafts.stream().map(draft -> (Event) draft.payload()).toList();
        TestDatabase.execute(
                tx,
                "insert into ledger select * from unnest(?::uuid[], ?, ?::text[], ?::text[], ?::text[])",
                ids.stream().map(UUID::toString).toArray(String[]::new),
                events.stream().mapToLong(Event::serial).toArray(),
                events.stream().map(Event::key).toArray(String[]::new),
                drafts.stream()
                        .map(draft -> draft.published() ? null : draft.queue())
                        .toArray(String[]::new),
                drafts.stream().map(Draft::tenant).toArray(String[]::new));
    }

    static void setFate(Connection tx, List<Long> serials, String fate) throws SQLException {
        TestDatabase.execute(
                tx,
                "update ledger set fate = ? where serial = any (?)",
                fate,
                serials.stream().mapToLong(Long::longValue).toArray());
    }

    /** The queue must get what was published after this serial and is committed by now. */
    static void oweToVisitor(Connection tx, String queue, long afterSerial) throws SQLException {
        TestDatabase.execute(
                tx,
                "insert into owed_to_visitor select id, ? from ledger where serial > ? and queue is null and fate = 'owed'",
                queue,
                afterSerial);
    }

    /** The queue must get nothing that was published after this serial. */
    static void departure(Connection tx, String queue, long lastSerial) throws SQLException {
        TestDatabase.execute(tx, "insert into departure values (?, ?)", queue, lastSerial);
    }

    /** Records a schedule's message. Two with different ids for one second mean that the schedule fired twice. */
    static void tick(Connection tx, Arrival arrival) throws SQLException {
        TestDatabase.execute(
                tx,
                "insert into tick values (?, ?)",
                arrival.id(),
                arrival.event().serial());
    }

    static void effect(Connection tx, Arrival arrival) throws SQLException {
        TestDatabase.execute(tx, "insert into effect values (?, ?)", arrival.id(), arrival.queue());
    }

    /** The same for many, through the inbox's SQL function. Returns how many were no repeats. */
    static int effectsOnce(Connection tx, List<Arrival> arrivals) throws SQLException {
        return TestDatabase.execute(
                        tx,
                        """
                        insert into effect select id::uuid, queue from unnest(?::text[], ?::text[]) as arrival (id, queue)
                        where afterword.first_time(queue, id) returning 1
                        """,
                        arrivals.stream()
                                .map(arrival -> arrival.id().toString())
                                .toArray(String[]::new),
                        arrivals.stream().map(Arrival::queue).toArray(String[]::new))
                .size();
    }

    static Findings check(DataSource source) {
        TestDatabase.execute(source, "analyze ledger, effect, owed_to_visitor, departure");
        var mistakes = new EnumMap<Mistake, Long>(Mistake.class);
        for (Mistake mistake : Mistake.values()) {
            mistakes.put(mistake, count(source, mistake.query));
        }
        return new Findings(
                count(source, "select count(*) from ledger"),
                count(source, "select count(*) from effect"),
                count(source, "select count(distinct queue) from departure"),
                count(source, "select count(*) from ledger where fate = 'forbidden'"),
                count(source, "select count(distinct second) from tick"),
                mistakes);
    }

    private static long count(DataSource source, String query) {
        return (Long) TestDatabase.execute(source, query).get(0);
    }
}
