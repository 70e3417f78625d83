package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a step of delivery keeps failing or waiting, operators are told so in the server's words. */
class StalledWorkTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    final Admin admin = f.outbox.admin();

    private void refuse(String change) {
        f.db.execute("create function refuse() returns trigger language plpgsql as $$ begin raise 'no entry'; end $$;"
                + " create trigger refuse before " + change + " for each row execute function refuse()");
    }

    private static List<String> problems(Admin of) {
        return of.doctor().stream()
                .filter(finding -> finding.level() == Admin.Finding.Level.PROBLEM)
                .map(Admin.Finding::text)
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "insert on afterword.log, staged",
        "insert on afterword.gap, sealed and claimed",
        "update on afterword.batch, sealed and claimed",
        "insert on afterword.receipt, settled",
        "delete on afterword.receipt, pruned"
    })
    void theDoctorFindsABrokenStepWithNoRelayAndNoTraffic(String change, String step) {
        refuse(change);
        assertThat(problems(admin)).containsExactly("A test message could not be " + step + ": no entry");
    }

    @Test
    void theDoctorFindsAnUpdateThatYourOwnTableRefuses() {
        f.db.execute(OutboxJobs.CREATE);
        refuse("update on " + OutboxJobs.NAME);

        assertThat(problems(Outbox.builder(f.db.dataSource())
                        .table(OutboxJobs.NAME)
                        .build()
                        .admin()))
                .containsExactly("A test row could not be claimed and settled: no entry");
    }

    @Test
    void statusDoctorAndReadinessNameWhatARelayKeepsFailingAt() {
        refuse("insert on afterword.receipt");
        f.stage(Fixture.NUMBERS.message(1));
        Relay relay = f.start(RouteOptions.DEFAULT, message -> {});

        await().untilAsserted(() -> assertThat(admin.status().problems())
                .anyMatch(problem -> problem.error().contains("no entry")));
        assertThat(problems(admin))
                .anyMatch(text -> text.contains("has made no progress") && text.contains("no entry"));
        assertThat(relay.health().databaseProblem()).contains("no entry");

        f.db.execute("drop function refuse cascade");
        await().until(() -> admin.status().problems().isEmpty());
    }

    @Test
    void statusDoesNotWaitForALockedTableAndNamesWhoHoldsIt() throws Exception {
        Connection holder = f.db.begin();
        Object pid = TestDatabase.execute(holder, "select pg_backend_pid()").get(0);
        TestDatabase.execute(holder, "lock afterword.batch");

        assertThatThrownBy(admin::status).hasMessageContainingAll("locked", "Session " + pid, "afterword.batch");
    }
}
