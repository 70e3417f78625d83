package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.OutboxQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;

class RetentionCommandsTest extends WithCli {
    private String archive() throws IOException {
        var text = new StringBuilder();
        try (var files = Files.walk(folder)) {
            for (Path file :
                    files.filter(path -> path.toString().endsWith(".jsonl.gz")).toList()) {
                try (var in = new GZIPInputStream(Files.newInputStream(file))) {
                    text.append(new String(in.readAllBytes(), UTF_8));
                }
            }
        }
        return text.toString();
    }

    private String deliverArchived() {
        String id = stage("q", "1");
        outbox.relay()
                .route(OutboxQueue.raw("q"), message -> {})
                .archiver(batch -> {})
                .drain();
        return id;
    }

    @Test
    void aRelayFiresItsScheduleAndArchivesWhatItPrunes() throws IOException {
        relay("""
                retention: 200ms
                archive: {folder: archive}
                schedules: {tick: {cron: "* * * * * *", queue: q, payload: {kind: tick}}}
                queues: {q: {webhook: {url: '%s'}}}
                """, receiver().url());

        await().until(() -> Files.isDirectory(folder.resolve("archive")) && count("pending") == 0);
        await().ignoreExceptions()
                .untilAsserted(() -> assertThat(archive()).contains("\"payload\":{\"kind\":\"tick\"}"));
        assertThat(outbox.admin().archivedQueues()).containsExactly("q");
    }

    @Test
    void pruneLeavesAnArchivedQueueUnlessItCanArchive() throws IOException {
        String id = deliverArchived();

        Run refused = cli("prune", "--older-than", "0").ok();
        assertThat(refused.out()).contains("Pruned 0 messages");
        assertThat(refused.err()).contains("archived: q.", "--stop-archiving");

        cli("prune", "--older-than", "0", "--config", config("archive: {folder: kept}"))
                .ok();
        assertThat(archive()).contains(id);
        assertThat(count("completed")).isZero();
    }

    @Test
    void archivingCanBeStopped() {
        deliverArchived();

        Run mistyped = cli("prune", "--stop-archiving", "Q");
        assertThat(mistyped.exit()).isOne();
        assertThat(mistyped.err()).contains("These are: q.");
        cli("prune", "--stop-archiving", "q").ok();

        assertThat(cli("prune", "--older-than", "0").ok().out()).contains("Pruned 1 message ");
    }

    @Test
    void eraseCountsFirstAndNeedsAYes() {
        database.execute(
                "select afterword.stage('q', to_json(n), tenant => 't' || n % 2) from generate_series(1, 5) n");

        assertThat(cli("erase", "--yes").err()).contains("Say what to erase");
        Run unconfirmed = cli("erase", "--tenant", "t1");
        assertThat(unconfirmed.exit()).isEqualTo(2);
        assertThat(unconfirmed.err()).contains("would erase 3 messages", "--yes");
        assertThat(cli("erase", "--tenant", "t1", "--dry-run", "--yes").ok().out())
                .contains("Would erase 3 messages");
        assertThat(count("pending")).isEqualTo(5);

        assertThat(cli("erase", "--tenant", "t1", "--yes", "--json")
                        .ok()
                        .json()
                        .get("messages")
                        .asInt())
                .isEqualTo(3);

        assertThat(count("pending")).isEqualTo(2);
        assertThat(cli("history").ok().out()).contains("erase", "tenant t1");
    }
}
