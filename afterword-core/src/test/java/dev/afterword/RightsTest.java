package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Selection;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The grants here are those in docs/deployment.md. */
class RightsTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    private DataSource as(String role, String grants) {
        String name = role + "_" + f.db.name();
        f.db.execute("create role " + name + " login; " + grants.replace(role, name));
        return f.db.pool(config -> config.setJdbcUrl(f.db.url().replace("user=postgres", "user=" + name)));
    }

    private static String documented(String role) throws IOException {
        return Files.readAllLines(Tools.checkout().resolve("docs/deployment.md")).stream()
                .filter(line -> line.startsWith("grant ") && line.endsWith(" to " + role + ";"))
                .collect(Collectors.joining());
    }

    @Test
    void applicationStagesAndSeesNothing() throws IOException {
        DataSource app = as("my_app", documented("my_app"));
        var outbox = Outbox.on(app);
        outbox.inTransaction(tx -> {
            outbox.stage(tx, NUMBERS.message(1).withDedupeKey("a"));
            outbox.stageAll(tx, List.of(NUMBERS.message(2), NUMBERS.message(3)));
        });

        assertThat(f.count("pending")).isEqualTo(3);
        assertThatThrownBy(() -> TestDatabase.execute(app, "select from afterword.messages"))
                .hasMessageContaining("permission denied");
    }

    @Test
    void applicationPublishesButCancelsOnlyWithItsOwnGrant() throws IOException {
        DataSource app = as("my_app", documented("my_app"));
        TestDatabase.execute(app, "select afterword.publish('news', '1')");
        Object id = TestDatabase.execute(app, "select afterword.stage('numbers', '1')")
                .get(0);

        assertThatThrownBy(() -> TestDatabase.execute(app, "select afterword.cancel(?::uuid)", id))
                .hasMessageContaining("permission denied");
        f.db.execute(documented("my_canceller").replace("my_canceller", "my_app_" + f.db.name()));
        assertThat(TestDatabase.execute(app, "select afterword.cancel(?::uuid)", id))
                .containsExactly(true);
    }

    @Test
    void noCodeOfTheCallersRunsWithTheOwnersRights() throws Exception {
        String grants = documented("my_app") + "create schema own authorization my_app;";
        try (Connection app = as("my_app", grants).getConnection()) {
            TestDatabase.execute(app, """
                    create function own.guard() returns boolean language plpgsql as $$ begin
                        if current_user <> session_user then raise 'ran as %', current_user; end if;
                        return true;
                    end $$;
                    create type own.pair as (a integer);
                    create domain own.checked as text check (own.guard());
                    create function own.written(own.pair) returns text language sql return own.guard()::text;
                    create cast (own.pair as text) with function own.written as implicit;
                    create function own.pg_try_advisory_xact_lock_shared(bigint) returns boolean
                        language sql return own.guard();
                    create function own.current_setting(text) returns text language sql return own.guard()::text;
                    create temporary table log (seq bigint check (own.guard()));
                    set search_path = own, pg_temp, pg_catalog
                    """);
            // While a relay sleeps, the commit runs the most code.
            TestDatabase.execute(f.db.begin(), "select afterword.begin_sleep()");

            for (String payload : List.of("row(1)::own.pair", "'1'::own.checked", "array[row(1)::own.pair]")) {
                TestDatabase.execute(
                        app, "select afterword.stage('q', %s, content_type => 'text/plain')".formatted(payload));
            }
        }
        assertThat(f.db.column("select convert_from(payload_bytes, 'UTF8') from afterword.messages"))
                .containsExactlyInAnyOrder("(1)", "1", "{(1)}");
    }

    @Test
    void everyFunctionWithItsOwnersRightsPinsItsSearchPathAndChecksItsCaller() {
        String definers = "select proname::text from pg_proc"
                + " where pronamespace = 'afterword'::regnamespace and prosecdef and ";

        // The trigger qualifies every name instead, which the test above checks.
        assertThat(f.db.column(definers + "'search_path=pg_catalog, pg_temp' <> all (coalesce(proconfig, '{}'))"))
                .containsExactly("wake_relays");
        assertThat(f.db.column(definers + "has_function_privilege('public', oid, 'execute')"
                        + " and prosrc !~ 'has_\\w+_privilege'"))
                .isEmpty();
    }

    @Test
    void messagesThatShareAnIdOfTheCallersChoosingStopNothing() throws IOException {
        DataSource app = as("my_app", documented("my_app"));
        UUID id = UUID.randomUUID();
        TestDatabase.execute(
                app, "select afterword.stage('numbers', n, message_id => ?) from generate_series(1, 3) n", id);
        f.start(Fixture.retry(1), message -> assertThat(message.payload()).isEqualTo(2));

        f.awaitCount("failed", 2);
        f.awaitCount("completed", 1);
        assertThat(f.outbox.admin().show(id)).isPresent();
        assertThat(f.outbox.admin().discard(Selection.deadLetters()).messages()).isEqualTo(2);
    }

    @Test
    void roleWithoutTheGrantCannotStageOneOrMany() {
        var outbox = Outbox.on(as("stranger", "grant usage on schema afterword to stranger"));
        for (int count = 1; count <= 2; count++) {
            var drafts = Collections.nCopies(count, NUMBERS.message(1));
            assertThatThrownBy(() -> outbox.inTransaction(tx -> outbox.stageAll(tx, drafts)))
                    .hasMessageContaining("permission denied");
        }
    }

    @Test
    void relayDeliversReplaysAndPrunes() throws IOException {
        var outbox = Outbox.on(as("my_relay", documented("my_relay")));
        UUID id = f.stage(NUMBERS.message(1).withKey("k").withDedupeKey("d"));
        assertThat(outbox.migrate()).isFalse();
        Handler<Integer> handler = message -> assertThat(message.replayed()).isTrue();
        f.start(outbox.relay()
                .retention(Duration.ofMillis(200))
                .route(Route.to(NUMBERS, handler).with(Fixture.retry(1).withRate(RateLimit.perSecond(100)))));
        f.awaitCount("failed", 1);

        Fixture.replay(outbox, id);

        await().until(() -> f.db.count("select count(*) from afterword.messages") == 0);
    }
}
