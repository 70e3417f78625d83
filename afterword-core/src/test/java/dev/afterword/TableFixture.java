package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import javax.sql.DataSource;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** The usual table in a database of its own, with no schema of Afterword's beside it. */
final class TableFixture implements AfterEachCallback {
    final TestDatabase db;
    final Outbox outbox;

    TableFixture(TestDatabase db) {
        this.db = db;
        db.execute(OutboxJobs.CREATE);
        outbox = on(db.dataSource());
    }

    static Outbox on(DataSource source) {
        return Outbox.builder(source).table(OutboxJobs.NAME).build();
    }

    /** Inserts these numbers as another program would, oldest first. */
    void insert(int from, int to) {
        db.execute("""
                insert into outbox_jobs (id, queue, payload, created_at)
                select gen_random_uuid(), 'numbers', to_jsonb(n), clock_timestamp() from generate_series(?, ? - 1) n
                """, from, to);
    }

    Relay start(Relay.Builder relay, Route route, RouteOptions options) {
        return db.closing(relay.route(route.with(options)).start());
    }

    long count(String condition) {
        return db.count("select count(*) from outbox_jobs where " + condition);
    }

    void awaitCount(String status, long expected) {
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(count("status = '" + status + "'"))
                        .as(status)
                        .isEqualTo(expected));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        db.afterEach(context);
    }
}
