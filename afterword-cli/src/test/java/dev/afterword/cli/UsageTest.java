package dev.afterword.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest extends WithCli {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            staus                                 | Did you mean: afterword status
            status --max-lag 30                   | '30' is not a duration
            status --config nowhere.yaml          | nowhere.yaml does not exist
            status --url mysql://a:hunter2@b/c    | The database URL is not valid
            status postgres://a:hunter2@b/c       | Unmatched argument
            status --url postgres:///c?host=/run  | Unix sockets are not supported
            relay                                 | give --config
            replay                                | give their ids, or --queue
            discard --since 1h                    | give their ids, or --queue
            replay --queue q --since 01/02/2027   | is not a time
            replay --queue q --since 2027-02-30   | is no time in the calendar
            show 1-2-3-4-5                        | is not a message id
            stage a*b                             | is a pattern
            stage q nowhere.json                  | nowhere.json does not exist
            stage q {"a":1}                       | Pipe a value in
            stage q --key k --priority 1          | A key cannot go with a priority
            stage q postgres://a:hunter2@b/c      | does not exist
            stage q --dedupe-key caf\ufffd        | set LC_ALL=C.UTF-8
            capture remove                        | Give --config
            """)
    void wrongUseExitsWithTwoAndNamesTheCause(String line, String told) {
        Run run = cli(line.split(" "));

        assertThat(run.exit()).isEqualTo(2);
        assertThat(run.err()).contains(told).doesNotContain("Exception", "hunter2");
        assertThat(run.out()).isEmpty();
    }

    @Test
    void aDatabaseThatCannotBeUsedExitsWithOneInTheServersWords() {
        Run run = cli("status", "--url", "postgresql://postgres:hunter2@127.0.0.1:" + database.port() + "/missing");

        assertThat(run.exit()).isEqualTo(1);
        assertThat(run.err())
                .contains("\"missing\" does not exist")
                .doesNotContain("hunter2")
                .hasLineCount(1);
    }

    @Test
    void theUrlComesFromAnOptionTheEnvironmentOrAFile() throws IOException {
        environment.clear();
        assertThat(cli("status").exit()).isEqualTo(2);
        cli("status", "--url", database.url()).ok();

        environment.put(
                "AFTERWORD_URL_FILE",
                Files.writeString(folder.resolve("url"), database.url() + "\n").toString());
        cli("status").ok();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2027-01-31T14:30:00Z",
                "2027-01-31t14:30z",
                "2027-01-31 15:30:00.000+01",
                "2027-01-31 09:30 -0500",
                "2027-01-31 14:30 UTC"
            })
    void timesAreReadAsToolsWriteThem(String text) {
        assertThat(Arguments.pastTime(text)).isEqualTo("2027-01-31T14:30:00Z");
    }

    @Test
    void helpAndCompletionKnowTheCommands() {
        assertThat(cli().exit()).isEqualTo(2);
        assertThat(cli("--help").ok().out()).contains("replay", "doctor");
        assertThat(cli("replay", "--help").ok().out()).contains("--as-new", "--url");
        assertThat(cli("completion").ok().out()).contains("complete -F", "--max-lag");
    }

    @Test
    void aFileIsCheckedWithoutADatabase() throws IOException {
        environment.clear();

        assertThat(cli(
                                "relay",
                                "--check",
                                "--config",
                                config("queues: {q: {webhook: {url: 'http://127.0.0.1:9/hunter2'}, rate: 3/s}}"))
                        .ok()
                        .out())
                .contains("webhook to", "3/1s")
                .doesNotContain("hunter2");
        assertThat(cli("relay", "--config", config("lease: 1s")).err()).contains("name at least one queue");
        String capture = "{capture: {table: t, url: 'db:hunter2'}, queues: {q: {kafka: {servers: '127.0.0.1:9'}}}}";
        assertThat(cli("relay", "--check", "--config", config(capture)).err())
                .contains("capture.url")
                .doesNotContain("hunter2");
    }
}
