package dev.afterword.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.ChildProcess;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChaosTest {
    @ParameterizedTest
    @EnumSource
    void nothingIsLostUnderEachKindOfFault(StoreKind store) throws Exception {
        Report report = new Run(new Plan(1, store, 10_000, Fault.values().length, false), line -> {}).call();

        assertThat(report.findings().clean()).as(report.toString()).isTrue();
        assertThat(report.findings().committed()).isGreaterThanOrEqualTo(10_000);
        assertThat(report.recoveries()).containsOnlyKeys(Fault.values());
        if (store == StoreKind.LOG) {
            assertThat(List.of(report.findings().visits(), report.findings().ticks(), report.segmentsRetired()))
                    .as(report.toString())
                    .allMatch(count -> count > 0);
        }
    }

    @Test
    void theLedgerCatchesAPlantedMistakeOfEachKind() throws Exception {
        Ledger.Findings findings = new Run(new Plan(1, StoreKind.LOG, 12_000, 0, true), line -> {})
                .call()
                .findings();

        assertThat(findings.mistakes())
                .containsOnlyKeys(Ledger.Mistake.values())
                .allSatisfy(
                        (mistake, count) -> assertThat(count).as("%s", mistake).isOne());
        assertThat(findings.clean()).isFalse();
    }

    @Test
    void aRunThatIsTerminatedLeavesNoProcess(@TempDir Path folder) throws Exception {
        // The folder marks the command lines: relays inherit the class path, and servers keep their data in it.
        var command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                folder + File.pathSeparator + System.getProperty("java.class.path"),
                Chaos.class.getName());
        try (var run = new ChildProcess(command)) {
            await().atMost(Duration.ofMinutes(3)).until(() -> run.output().contains("1 of "));
            assertThat(commandsNaming(folder)).hasSizeGreaterThan(Relays.COUNT);

            run.signal("TERM");

            assertThat(run.process().waitFor()).isNotZero();
            await().atMost(Duration.ofSeconds(30))
                    .untilAsserted(() -> assertThat(commandsNaming(folder)).isEmpty());
        }
    }

    private static List<String> commandsNaming(Path folder) {
        return ProcessHandle.allProcesses()
                .flatMap(process -> process.info().commandLine().stream())
                .filter(line -> line.contains(folder.toString()))
                .toList();
    }
}
