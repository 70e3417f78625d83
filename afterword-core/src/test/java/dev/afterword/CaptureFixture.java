package dev.afterword;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A migrated outbox beside Debezium's usual table. */
final class CaptureFixture implements AfterEachCallback {
    static final String TABLE = """
            create table outboxevent (
                id uuid default gen_random_uuid(), aggregatetype varchar(255) default 'numbers', aggregateid text,
                type text, payload jsonb)
            """;

    final TestDatabase db;
    final Fixture log;
    final Outbox outbox;
    final Capture capture;
    final String slot;
    final Collection<Message<byte[]>> received = new ConcurrentLinkedQueue<>();

    CaptureFixture(TestDatabase db) {
        this.db = db;
        log = new Fixture(db);
        outbox = log.outbox;
        capture = Capture.of(db.url(), "outboxevent");
        slot = "afterword_" + db.name() + "_outboxevent";
        db.execute(TABLE);
    }

    Relay.Builder relay(Capture from) {
        return outbox.relay().capture(from).route(OutboxQueue.raw("*"), received::add);
    }

    Relay start(Capture from) {
        return log.start(relay(from));
    }

    /** Inserts these numbers in one transaction, all with one key. */
    void insert(int from, int to) {
        db.execute(
                "insert into outboxevent (aggregateid, payload) select 'k', to_jsonb(n) from generate_series(?, ? - 1) n",
                from,
                to);
    }

    List<String> payloads() {
        return received.stream()
                .map(message -> new String(message.payload(), UTF_8))
                .toList();
    }

    /** Waits for exactly these numbers, in order. */
    void awaitNumbers(int from, int to) {
        await().until(() -> received.size() >= to - from);
        assertThat(payloads().stream().map(Integer::valueOf)).isEqualTo(Fixture.range(from, to));
    }

    void awaitSlotFree() {
        await().until(() ->
                db.count("select count(*) from pg_replication_slots where database = current_database() and active")
                        == 0);
    }

    // Slots belong to the server, which has only ten.
    @Override
    public void afterEach(ExtensionContext context) throws SQLException {
        String url = db.url();
        db.close();
        try (var connection = DriverManager.getConnection(url)) {
            await().ignoreExceptions()
                    .until(() -> TestDatabase.execute(
                                    connection,
                                    "select pg_drop_replication_slot(slot_name) from pg_replication_slots where database = current_database()")
                            .isEmpty());
        }
    }
}
