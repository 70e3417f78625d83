package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Runs on PostgreSQL 14, since pg_dump refuses a server newer than itself. */
class RestoreTest {
    @Test
    void dumpRestoredIntoAYoungerClusterLosesNothing() throws Exception {
        Path dump = Tools.require("pg_dump");

        try (var old = LocalPostgres.start();
                var young = LocalPostgres.start();
                var before = new TestDatabase(old);
                var after = new TestDatabase(young)) {
            var f = new Fixture(before);
            before.execute("do $$ begin for i in 1..5000 loop perform set_config('synchronous_commit', 'off', true),"
                    + " pg_current_xact_id(); commit; end loop; end $$");
            Connection late = before.begin();
            f.outbox.stage(late, NUMBERS, 1);
            UUID dead = f.stage(NUMBERS.message(2));
            f.outbox
                    .relay()
                    .route(NUMBERS, message -> {
                        throw new RejectedException("no");
                    })
                    .drain();
            f.stage(NUMBERS.message(3));
            before.execute("select afterword.seal(10)");
            // As if a relay held the message when the dump was taken.
            before.execute("update afterword.batch set token = gen_random_uuid(), waiting = true,"
                    + " ready_at = now() + interval '1 second' where dead_at is null");
            late.commit();
            f.stage(NUMBERS.message(4));

            String copy =
                    "%s -h 127.0.0.1 -U postgres -p %d %s | sed /transaction_timeout/d | psql -q -v ON_ERROR_STOP=1 -h 127.0.0.1 -U postgres -p %d %s"
                            .formatted(dump, old.port(), before.name(), young.port(), after.name());
            try (var restore = new ChildProcess(new ProcessBuilder("sh", "-c", copy))) {
                assertThat(restore.process().waitFor()).as(restore.output()).isZero();
            }

            var restored = new Fixture(after);
            var received = restored.receive();
            restored.stage(NUMBERS.message(5));
            restored.awaitCount("completed", 4);
            restored.replay(dead);
            restored.awaitCount("completed", 5);
            assertThat(received).containsExactlyInAnyOrder(1, 2, 3, 4, 5);
            await().until(() -> after.count("select count(*) from afterword.gap") == 0);
        }
    }
}
