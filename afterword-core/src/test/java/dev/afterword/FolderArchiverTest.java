package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.afterword.admin.Archiver;
import dev.afterword.internal.db.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class FolderArchiverTest {
    private static final OutboxQueue<byte[]> RAW = OutboxQueue.raw("raw");

    @RegisterExtension
    final Fixture f = new Fixture();

    @TempDir
    Path folder;

    private List<String> lines() throws IOException {
        var lines = new ArrayList<String>();
        try (var files = Files.walk(folder)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                assertThat(file.getFileName().toString()).endsWith(".jsonl.gz");
                try (var in = new GZIPInputStream(Files.newInputStream(file))) {
                    lines.addAll(new String(in.readAllBytes(), UTF_8).lines().toList());
                }
            }
        }
        return lines;
    }

    @Test
    void writesOneLineForEachMessageWithItsPayloadIntact() throws IOException {
        String pretty = "{\r\n  \"total\": 1.10,\n  \"note\": \"a\\nb 😀\"\n}";
        UUID json = f.stage(RAW.message(pretty.getBytes(UTF_8)).withHeader("source", "shop"));
        f.stage(RAW.message(new byte[] {0, -1, '\n'}).withContentType("application/pdf"));
        f.outbox.relay().route(RAW, (Message<byte[]> message) -> {}).drain();

        assertThat(f.outbox.admin().prune(Duration.ZERO, Archiver.toFolder(folder.resolve("new/archive"))))
                .isEqualTo(2);

        List<String> lines = lines();
        assertThat(lines).hasSize(2).allMatch(line -> line.startsWith("{"));
        JsonNode first = Json.tree(lines.get(0));
        assertThat(first.get("id").asText()).isEqualTo(json.toString());
        assertThat(first.at("/headers/source").asText()).isEqualTo("shop");
        assertThat(first.get("payload")).isEqualTo(Json.tree(pretty));
        assertThat(lines.get(0)).contains("1.10");
        assertThat(Json.tree(lines.get(1)).get("payload_base64").binaryValue()).containsExactly(0, -1, '\n');
    }

    @Test
    void nothingIsPrunedWhileTheFolderCannotBeWritten() throws IOException {
        f.stage(NUMBERS.message(1));
        new AdminFixture(f).drain();
        Path file = Files.createFile(folder.resolve("taken"));

        assertThatThrownBy(() -> f.outbox.admin().prune(Duration.ZERO, Archiver.toFolder(file)))
                .hasMessageContainingAll("kept", "taken");

        assertThat(f.count("completed")).isOne();
    }
}
