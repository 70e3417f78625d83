package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StageTest extends WithCli {
    private static final List<String> VALUES = List.of("{\"a\" : 1.10, \"a\": \"é😀\"}", "[1e3]", "42", "\"text\"");

    @Test
    void eachLineIsAMessageWithItsBytesKeptAndItsIdPrintedInOrder() throws IOException {
        Path file = Files.write(folder.resolve("in.jsonl"), VALUES);

        List<String> ids =
                cli("stage", "@q", file.toString()).ok().out().lines().toList();

        assertThat(ids).map(this::payload).isEqualTo(VALUES);
    }

    @Test
    void howTheFileWasSavedMakesNoDifference() {
        for (byte[] saved : List.of(
                ("\ufeff" + String.join("\r\n\r\n", VALUES) + " \r\n").getBytes(UTF_8),
                ("\n" + String.join("\r", VALUES)).getBytes(UTF_8),
                String.join("\n\ufeff", VALUES).getBytes(UTF_8),
                ("\ufeff" + String.join("\r\n", VALUES)).getBytes(UTF_16LE))) {
            assertThat(cli(saved, "stage", "q").ok().out().lines())
                    .map(this::payload)
                    .isEqualTo(VALUES);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\n  \"a\": 1\n}",
                "[\n1,\n2\n]",
                "{\"a\": 1,\n\n \"b\": 2}",
                "{\"a\":\n1}",
                "{\"a\"\n:1}",
                "[1\n,2]",
                "[true\n]",
                "[[1],\n[2]]",
                "[\"é😀\",\n2]"
            })
    void aValueOverSeveralLinesIsOneMessage(String value) {
        assertThat(payload(stage("q", value + "\n"))).isEqualTo(value);
    }

    @Test
    void aBadLineAfterManyBatchesIsNamedAndNothingIsStaged() {
        Run run = cli(("{}\n".repeat(12_344) + "{oops}\n{}\n").getBytes(UTF_8), "stage", "q");

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.err()).contains("Nothing was staged", "at line 12345, column 2");
        assertThat(run.out()).isEmpty();
        assertThat(count("pending")).isZero();
    }

    @Test
    void otherBadInputIsRefusedByItsCause() {
        assertThat(cli(" \n".getBytes(UTF_8), "stage", "q").err()).contains("it is empty");
        assertThat(cli("1\n\"café\"".getBytes(ISO_8859_1), "stage", "q").err()).contains("line 2", "not UTF-8");
        assertThat(cli("{} {}".getBytes(UTF_8), "stage", "q").err()).contains("more than one value");
        assertThat(cli("{\n\"a\": 1,\n\"b\" 2\n}".getBytes(UTF_8), "stage", "q").err())
                .contains("line 3");
        assertThat(cli(("1\n" + "7".repeat(9 << 20)).getBytes(UTF_8), "stage", "q")
                        .err())
                .contains("line 2", "8 MiB");
        assertThat(cli("1\n2".getBytes(UTF_8), "stage", "q", "--dedupe-key", "k")
                        .err())
                .contains("for one message");
        assertThat(count("pending")).isZero();
    }

    @Test
    void manyIdsAreAllPrinted() {
        Run run = cli("{}\n".repeat(30_000).getBytes(UTF_8), "stage", "q", "--json")
                .ok();

        assertThat(run.json().get("ids").size()).isEqualTo(30_000);
        assertThat(count("pending")).isEqualTo(30_000);
    }

    @Test
    void optionsReachTheMessage() {
        String[] command = {
            "stage", "q", "--key", "k", "--dedupe-key", "d", "--header", "A=b=c", "--content-type", "application/pdf"
        };

        String id = cli(new byte[] {-1, '\n', 0}, command).ok().out().strip();

        assertThat(cli(new byte[] {1}, command).ok().out().strip()).isEqualTo(id);
        var shown = cli("show", id, "--json").ok().json();
        assertThat(shown.get("key").asString()).isEqualTo("k");
        assertThat(shown.at("/headers/A").asString()).isEqualTo("b=c");
        assertThat(shown.get("payload_base64").asString()).isEqualTo("/woA");
        cli("1".getBytes(UTF_8), "stage", "later", "--delay", "1h", "--priority", "3")
                .ok();
        assertThat(outbox.admin().status().queue("later").orElseThrow().delayed())
                .isEqualTo(1);
        assertThat(cli("hasten", "later", "--delays").ok().out()).contains("Made 1 message due now");
    }

    private String payload(String id) {
        return new String(
                outbox.admin().show(UUID.fromString(id)).orElseThrow().content().payload(), UTF_8);
    }
}
