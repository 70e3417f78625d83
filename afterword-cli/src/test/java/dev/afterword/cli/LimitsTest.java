package dev.afterword.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.ChildProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each limit, from both sides, in a JVM with a heap of 96 MiB. */
class LimitsTest extends WithCli {
    private static final int PAYLOAD = 8 << 20;
    private static final int SETTINGS = 2 << 20;
    private static final String DEFAULTS = "defaults: {webhook: {url: 'http://127.0.0.1:9'}}\n";

    @Test
    void payloadsAtTheLimitsAreStagedHoweverManyThereAre() throws Exception {
        String largest = "[\"é" + "x".repeat(PAYLOAD - 6) + "\"]\r\n";
        staging(largest.repeat(9) + nested(500)).ok();
        staging("[\n" + "1,\n".repeat((PAYLOAD - 5) / 3) + "1\n]").ok();

        assertThat(database.count("select count(*) from afterword.messages where length(payload_bytes) = ?", PAYLOAD))
                .isEqualTo(10);
        assertThat(count("pending")).isEqualTo(11);
    }

    @Test
    void payloadsPastALimitAreRefused() throws Exception {
        assertRefused(staging("1\n\"" + "x".repeat(PAYLOAD - 1) + '"'), 1, "line 2", "8 MiB");
        assertRefused(staging(nested(501)), 1, "line 1", "500");
        assertRefused(staging("[\n" + "1,\n".repeat(PAYLOAD / 2)), 1, "begins on line 1", "8 MiB");
        assertThat(count("pending")).isZero();
    }

    @Test
    void anInputWithNoEndIsRefused() throws Exception {
        assertRefused(small("stage", "q", "/dev/zero"), 1, "line 1", "8 MiB");
        assertRefused(small("stage", "q", "/dev/zero", "--content-type", "text/plain"), 1, "8 MiB");
        assertRefused(small("relay", "--config", "/dev/zero"), 2, "2 MiB");
    }

    @Test
    void settingsAtTheLimitsAreRead() throws Exception {
        // Each queue is 4 names and values and each rate 2, which comes to 99,999 with the 11 around them.
        String yaml =
                DEFAULTS + "rates:\n" + lines(1000, "  r%d: 10/s") + "queues:\n" + lines(24_497, "  q%d: {rate: r7}");

        assertThat(checking(yaml + "#".repeat(SETTINGS - yaml.length())).ok().out())
                .hasLineCount(24_498);
    }

    @Test
    void settingsPastALimitAreRefused() throws Exception {
        assertRefused(checking("queues: [" + "a,".repeat(SETTINGS / 2 - 10) + "]"), 2, "100,000 names and values");
        assertRefused(
                checking("a: &a\n" + lines(1000, "  k%d: v") + lines(10_000, "b%d: {<<: *a}")),
                2,
                "100,000 names and values");
        assertRefused(checking("[".repeat(SETTINGS)), 2, "nested more than 32 deep");
    }

    private static String nested(int depth) {
        return "[".repeat(depth) + "]".repeat(depth);
    }

    private static String lines(int count, String format) {
        return IntStream.range(0, count)
                .mapToObj(n -> format.formatted(n) + "\n")
                .collect(Collectors.joining());
    }

    private static void assertRefused(Run run, int exit, String... told) {
        assertThat(run.err()).contains(told).hasLineCount(1);
        assertThat(run.exit()).isEqualTo(exit);
    }

    private Run staging(String input) throws Exception {
        return small(
                "stage", "q", Files.writeString(folder.resolve("input"), input).toString());
    }

    private Run checking(String yaml) throws Exception {
        return small("relay", "--check", "--config", config("%s", yaml));
    }

    private Run small(String... arguments) throws Exception {
        var command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx96m",
                Main.class.getName());
        command.command().addAll(List.of(arguments));
        command.environment().putAll(environment);
        command.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        try (var child = new ChildProcess(command)) {
            return new Run(child.process().waitFor(), child.output(), child.output());
        }
    }
}
