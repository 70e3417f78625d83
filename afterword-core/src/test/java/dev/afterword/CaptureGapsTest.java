package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways in which a table's rows can be kept from the WAL stream. Each is refused, or raises the alarm. */
class CaptureGapsTest {
    private static final String PARTITIONED = """
            create table parts (id serial, aggregatetype text default 'numbers', payload jsonb, n int) partition by list (n);
            create table part1 partition of parts for values in (1)
            """;

    @RegisterExtension
    final CaptureFixture f = new CaptureFixture(new TestDatabase());

    final Capture parts = Capture.of(f.db.url(), "parts").withSlot(f.slot);

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            alter publication SLOT drop table parts; alter publication SLOT add table parts                         | publication was changed
            alter publication SLOT set (publish = 'update'); alter publication SLOT set (publish = 'insert')        | publication was changed
            alter publication SLOT set table parts where (n = 9); alter publication SLOT set table parts            | publication was changed
            create table part2 (like parts); insert into part2 (id, n) values (1, 2); alter table parts attach partition part2 for values in (2) | part2 was attached with rows
            alter table parts detach partition part1; commit; insert into part1 (n) values (1); commit; alter table parts attach partition part1 for values in (1) | part1 was attached with rows
            """)
    void changeWhileNoRelayRanRaisesAnAlarmThatStaysUntilItIsAcknowledged(String change, String cause) {
        f.db.execute(PARTITIONED);
        drain(parts);
        f.db.execute(change.replace("SLOT", f.slot));
        f.db.execute("insert into parts (payload, n) values ('0', 1)");
        drain(parts);
        drain(parts);

        assertThat(f.payloads()).containsExactly("0");
        assertThat(problem()).contains("may have been missed", cause);
        f.db.execute(problem().replaceAll(".*`(.*)`.*", "$1"));
        drain(parts);
        assertThat(problem()).isNull();
    }

    @Test
    void routineMaintenanceRaisesNoAlarm() {
        f.db.execute(PARTITIONED);
        drain(parts);
        f.db.execute(
                "create table part2 partition of parts for values in (2); insert into parts (payload, n) values ('0', 2)");
        f.db.execute("create table part3 (like parts)");
        f.db.execute("alter table parts attach partition part3 for values in (3)");
        f.db.execute(
                "insert into parts (payload, n) values ('1', 3); drop table part1; alter table parts add more text");
        f.db.execute("vacuum (full, freeze) pg_publication, pg_publication_rel, pg_inherits, parts");
        drain(parts);

        assertThat(f.payloads()).containsExactlyInAnyOrder("0", "1");
        assertThat(problem()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            alter table outboxevent rename to old; create table outboxevent (like old) | another table
            alter table outboxevent rename to old                                      | There is no table
            alter publication SLOT set table outboxevent where (type = 'a')            | publication
            alter publication SLOT set table outboxevent (id, payload)                 | publication
            create table child () inherits (outboxevent)                               | child inherits from it
            """)
    void changeUnderARunningRelayShowsInStatus(String change, String cause) {
        f.start(f.capture);
        f.db.execute(change.replace("SLOT", f.slot));

        await().untilAsserted(() -> assertThat(problem()).contains(cause));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            create unlogged table part2 partition of parts for values in (2) | part2 is unlogged
            alter table parts alter payload type oid using null              | large object
            """)
    void tableWhoseRowsWouldNotArriveIsRefused(String change, String cause) {
        f.db.execute(PARTITIONED + ";" + change);

        assertThatThrownBy(() -> f.start(parts)).hasMessageContaining(cause);
        assertThat(f.db.column("select pubname from pg_publication")).isEmpty();
    }

    @Test
    void slotThatWasMovedByHandCanBeVouchedFor() {
        drain(f.capture);
        f.db.execute("select pg_replication_slot_advance(?, pg_current_wal_lsn())", f.slot);
        f.insert(0, 1);
        Relay relay = f.start(f.capture);
        assertThat(relay.health().ready()).isFalse();

        f.db.execute(problem().replaceAll("[^`]*`([^`]*)`.*", "$1"));

        f.awaitNumbers(0, 1);
        await().until(() -> relay.health().ready() && problem() == null);
    }

    private void drain(Capture capture) {
        f.relay(capture).drain();
        f.awaitSlotFree();
    }

    private String problem() {
        return f.outbox.admin().status().slots().get(0).problem();
    }
}
