package dev.afterword.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.cli.Main;
import dev.afterword.testsupport.ChildProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DemoTest {
    private final ConditionFactory patiently = await().atMost(Duration.ofMinutes(3));

    @Test
    void theStoryEndsWithTheRightCountsAndLeavesNoProcess() throws Exception {
        try (var demo = ChildProcess.java(Main.class, "demo", "--once")) {
            List<ProcessHandle> family = familyAt(demo, "Drill 3");

            assertThat(demo.process().waitFor()).as(demo.output()).isZero();
            assertThat(demo.output())
                    .containsPattern("orders: +4\\s+tickets printed: +4\\s+duplicates ignored: +[1-9]\\s+lost: +0")
                    .contains("Dashboard: http://");
            patiently.until(() -> family.stream().noneMatch(DemoTest::runs));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "KILL"})
    void aDemoThatIsStoppedLeavesNoProcess(String signal) throws Exception {
        try (var demo = ChildProcess.java(Main.class, "demo")) {
            List<ProcessHandle> family = familyAt(demo, "customer");

            demo.signal(signal);

            assertThat(demo.process().waitFor()).isNotZero();
            patiently.until(() -> family.stream().noneMatch(DemoTest::runs));
        }
    }

    // PostgreSQL detaches from its parent, and is found by its port.
    private List<ProcessHandle> familyAt(ChildProcess demo, String line) throws IOException {
        patiently.untilAsserted(() -> assertThat(demo.output()).contains(line));
        String port = Pattern.compile("postgresql://[\\d.]+:(\\d+)")
                .matcher(demo.output())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1);
        List<ProcessHandle> postgres = ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains(" -p " + port + " "))
                .toList();
        assertThat(postgres).isNotEmpty();
        return Stream.concat(postgres.stream(), demo.process().descendants()).toList();
    }

    // A zombie that nobody has reaped counts as alive, but has no command.
    private static boolean runs(ProcessHandle process) {
        return process.isAlive() && process.info().command().isPresent();
    }
}
