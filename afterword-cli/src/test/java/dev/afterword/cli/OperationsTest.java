package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.destination.Destination;
import dev.afterword.testsupport.OutboxJobs;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.api.Test;

class OperationsTest extends WithCli {
    private static final OutboxQueue<byte[]> QUEUE = OutboxQueue.raw("q");

    @Test
    void statusFailsOnlyPastAThreshold() {
        kill(stage("q", "1"));
        stage("idle", "2");

        assertThat(cli("status").ok().out())
                .containsPattern("idle +\\S+ +1 +0 +0 .*no relay serves it")
                .contains("No relay is running.");
        cli("status", "--max-lag", "1h", "--max-dead", "1").ok();
        Run crossed = cli("status", "--max-lag", "1ms", "--max-dead", "0", "--json");

        assertThat(crossed.exit()).isEqualTo(1);
        assertThat(crossed.err()).contains("idle has a lag of", "q has 1 dead letter, over --max-dead 0");
        assertThat(crossed.json().at("/queues/0/lag_seconds").asDouble()).isPositive();
        assertThat(crossed.json().at("/queues/1/dead").asInt()).isEqualTo(1);
    }

    @Test
    void aDeadLetterIsListedShownReplayedAndRecorded() {
        String id = kill(stage("q", "{\"n\": 1}"));

        assertThat(cli("dead", "--queue", "q").ok().out()).containsPattern(id + " +q .* 422 +refused");
        assertThat(cli("dead", "--queue", "other").ok().out()).contains("No dead letters");
        assertThat(cli("dead", "--causes").ok().out()).containsPattern("q +1 +422");
        assertThat(cli("show", id.toUpperCase(Locale.ROOT)).ok().out()).contains("dead letter", "{\"n\": 1}", "422");
        assertThat(cli("replay", "--queue", "q", "--dry-run").ok().out()).contains("Would replay 1 dead letter.");
        assertThat(cli("replay", "--queue", "q", "--until", "1h").ok().out()).contains("Replayed 0 dead letters.");
        assertThat(count("failed")).isEqualTo(1);

        cli("replay", id, "--since", "2020-01-01", "--rate", "100/s").ok();

        assertThat(count("pending")).isEqualTo(1);
        assertThat(cli("replay", id))
                .satisfies(
                        again -> assertThat(again.exit()).isEqualTo(1),
                        again -> assertThat(again.err())
                                .contains("Skipped " + id)
                                .doesNotContain("--sent"));
        assertThat(cli("history").ok().out()).contains("replay", id);
    }

    @Test
    void replayingADeliveredMessageNamesTheOptionThatItNeeds() {
        String id = stage("q", "1");
        outbox.relay().route(QUEUE, message -> {}).drain();

        assertThat(cli("replay", id, "--as-new").err()).contains("add --sent");
        assertThat(count("pending")).isZero();
    }

    @Test
    void aSentMessageIsCopiedAndPruned() {
        String id = stage("q", "1");
        outbox.relay().route(QUEUE, message -> {}).drain();

        var result = cli("replay", "--queue", "q", "--sent", "--as-new", "--json")
                .ok()
                .json();

        assertThat(database.column("select id::text from afterword.messages where status = 'pending'"))
                .containsExactly(result.at("/copies/0").asString())
                .doesNotContain(id);
        assertThat(cli("prune").ok().out()).contains("Pruned 0 messages older than 7d");
        assertThat(cli("prune", "--older-than", "1ms").ok().out()).contains("Pruned 1 message ");
        assertThat(cli("show", id).exit()).isEqualTo(1);
    }

    @Test
    void deadLettersAreListedAcrossPagesAndDiscarded() {
        kill(stage("q", "1\n".repeat(1200)));

        assertThat(cli("dead", "--json").ok().json().get("dead").size()).isEqualTo(1200);
        assertThat(cli("dead", "--limit", "5").ok())
                .satisfies(
                        run -> assertThat(run.out()).hasLineCount(6),
                        run -> assertThat(run.err()).contains("--limit"));
        assertThat(cli("discard", "--queue", "q", "--dry-run").ok().out()).contains("Would discard 1,200");
        assertThat(count("discarded")).isZero();
        cli("discard", "--queue", "q").ok();
        assertThat(count("discarded")).isEqualTo(1200);
    }

    @Test
    void pauseAndResumeShowInStatus() {
        stage("q", "1");

        cli("pause", "q").ok();
        assertThat(cli("status").out()).contains("paused by");
        cli("resume", "q").ok();
        assertThat(cli("status").out()).doesNotContain("paused");
        assertThat(cli("pause", "typo").ok().err()).contains("check the spelling");
    }

    @Test
    void aMessagesTextCannotDriveTheTerminal() {
        String text = "\033[2J\u009b31m\u202e\u007f\007";
        String id = cli(text.getBytes(UTF_8), "stage", "q", "--content-type", "text/plain", "--key", text + "\nforged")
                .ok()
                .out()
                .strip();
        kill(id);

        for (Run run : List.of(
                cli("show", id),
                cli("show", id, "--json"),
                cli("dead", "--json"),
                cli("show", text),
                cli("stage", "q", text))) {
            assertThat(run.out() + run.err()).doesNotContain("\033", "\u009b", "\u202e", "\007", "\nforged");
        }
        assertThat(cli("show", id, "--json").json().get("payload").asString()).isEqualTo(text);
    }

    @Test
    void thePrintedMigrationInstallsASchemaThatWorks() {
        assertThat(cli("status", "--schema", "other").err()).contains("migrate");
        assertThat(cli("doctor", "--schema", "other").exit()).isEqualTo(1);
        String url = environment.remove("AFTERWORD_URL");

        String sql = cli("migrate", "--print", "--schema", "other").ok().out();
        outbox.inTransaction(tx -> {
            try (Statement statement = tx.createStatement()) {
                statement.execute(sql);
            } catch (SQLException e) {
                throw new AssertionError(e);
            }
        });

        assertThat(cli("--url", url, "--schema", "other", "migrate").ok().out()).contains("already up to date");
        assertThat(cli("doctor", "--url", url, "--schema", "other", "--json")
                        .ok()
                        .json()
                        .get("findings"))
                .isNotEmpty();
    }

    @Test
    void theCommandsWorkOnATableOfYourOwn() throws IOException {
        database.execute("drop schema afterword cascade; " + OutboxJobs.CREATE);
        Receiver receiver = receiver();
        receiver.status = 500;
        String id = cli("{}".getBytes(UTF_8), "stage", "q", "--table", "outbox_jobs")
                .ok()
                .out()
                .strip();
        relay("{table: outbox_jobs, queues: {q: {webhook: {url: '%s'}, retry: {attempts: 1}}}}", receiver.url());

        await().until(() ->
                cli("status", "--table", "outbox_jobs", "--max-dead", "0").err().contains("1 dead letter"));
        assertThat(cli("dead", "--table", "outbox_jobs").ok().out()).contains(id, "500");
        assertThat(cli("show", id, "--table", "outbox_jobs").ok().out()).contains("failed");
        receiver.status = 200;
        cli("replay", id, "--table", "outbox_jobs").ok();

        await().until(() -> cli("prune", "--older-than", "1ms", "--table", "outbox_jobs")
                .out()
                .contains("Pruned 1 "));
        assertThat(receiver.requests).hasSize(2);
    }

    private String kill(String id) {
        outbox.relay()
                .route(QUEUE, (Destination) () ->
                        batch -> batch.forEach(delivery -> delivery.complete(new Outcome.Rejected("refused", 422))))
                .drain();
        return id;
    }
}
