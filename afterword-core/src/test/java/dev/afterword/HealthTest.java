package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.SharedState;
import dev.afterword.support.BackgroundTask;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A relay that cannot get on says so, in its own health and in the heartbeat that other processes read. */
class HealthTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    private Relay start() {
        return f.start(RouteOptions.DEFAULT, message -> {});
    }

    private List<BackgroundTask.Problem> inHeartbeat() {
        return new SharedState(new Database(f.db.dataSource(), Database.DEFAULT_SCHEMA))
                .relays(null).stream()
                        .flatMap(relay -> relay.state().problems().stream())
                        .toList();
    }

    private void awaitProblem(Relay relay, String step, String error) {
        await().untilAsserted(() -> {
            assertThat(relay.health().ready()).isFalse();
            assertThat(relay.health().databaseProblem()).contains(step, error);
            assertThat(inHeartbeat())
                    .anyMatch(problem ->
                            problem.step().equals(step) && problem.error().contains(error));
        });
    }

    private void awaitRecovery(Relay relay) {
        f.awaitCount("completed", 1);
        await().until(() -> relay.health().ready() && inHeartbeat().isEmpty());
    }

    @Test
    void settlingThatKeepsFailingShowsTheServersError() {
        f.db.execute("""
                create function refuse() returns trigger language plpgsql as $$ begin raise 'the disk is full'; end $$;
                create trigger refuse before insert on afterword.receipt for each row execute function refuse()
                """);
        Relay relay = start();
        f.stage(NUMBERS.message(1));
        awaitProblem(relay, "settling", "the disk is full");

        f.db.execute("drop trigger refuse on afterword.receipt");
        awaitRecovery(relay);
    }

    @Test
    void claimingThatWaitsForALockSaysSo() throws SQLException {
        Relay relay = start();
        Connection blocker = f.db.begin();
        TestDatabase.execute(blocker, "lock table afterword.batch");
        f.stage(NUMBERS.message(1));
        awaitProblem(relay, "claiming", "lock timeout");

        blocker.rollback();
        awaitRecovery(relay);
    }

    @Test
    void runningRelayStopsClaimingOnASchemaThatItMayNotUse() {
        Relay relay = start();
        f.db.execute("insert into afterword.schema_version values ('outbox', 99)");
        await().until(() -> !relay.health().ready());
        f.stage(NUMBERS.message(1));
        awaitProblem(relay, "claiming", "version 99");
        assertThat(f.count("pending")).isOne();

        f.db.execute("delete from afterword.schema_version where version = 99");
        awaitRecovery(relay);
    }
}
