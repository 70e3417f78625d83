package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.nio.file.Files;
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
