package dev.afterword.examples.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Manual;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The code that the README and the guides show is code that runs. */
class DocsTest {
    @RegisterExtension
    final TestDatabase database = new TestDatabase();

    @Test
    void theReadmesProgramRuns(@TempDir Path folder) throws Exception {
        assertThat(run("README.md", folder)).contains("Receipt for order 42");

        assertThat(database.column("select status from afterword.messages order by created_at"))
                .containsExactly("completed", "pending");
    }

    @Test
    void theProgramOnTopicsRuns(@TempDir Path folder) throws Exception {
        assertThat(run("docs/topics.md", folder)).contains("Receipt for order 42", "order.paid for acme");
    }

    @Test
    void theProgramOnStagingRuns(@TempDir Path folder) throws Exception {
        run("docs/usage.md", folder);

        assertThat(database.column("select queue || ' ' || count(*) from afterword.messages group by queue"))
                .containsExactlyInAnyOrder("order.print 4", "order.label 1", "order.paid 2");
    }

    @ParameterizedTest
    @CsvSource({
        "relay, Printed order 42 at attempt 2",
        "timers, Cancelled in time: true",
        "schedules, Report for 2",
        "inbox, evt_1 is a repeat",
        "jobs, Mailed INV-7 to ada@example.com",
        "webhooks, The printer got {\"orderId\":42}"
    })
    void aGuidesProgramPrintsWhatItPromises(String guide, String line, @TempDir Path folder) throws Exception {
        assertThat(runPrograms("docs/" + guide + ".md", folder)).contains(line);
    }

    /** Runs each whole Java program of a page, then its SQL, and returns what the programs printed. */
    private String run(String page, Path folder) throws Exception {
        String output = runPrograms(page, folder);
        Manual.page(page).blocks("sql").forEach(block -> database.execute(block.text()));
        return output;
    }

    private String runPrograms(String page, Path folder) throws Exception {
        var output = new StringBuilder();
        for (Manual.Block source : Manual.page(page).blocks("java")) {
            if (!source.isProgram()) {
                continue;
            }
            var command = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-XX:TieredStopAtLevel=1",
                    "-cp",
                    System.getProperty("java.class.path"),
                    Files.writeString(folder.resolve("Block.java"), source.text())
                            .toString());
            command.environment().put("AFTERWORD_URL", database.url());
            try (var program = new ChildProcess(command)) {
                int status = program.process().waitFor();
                assertThat(status).as(program.output()).isZero();
                output.append(program.output());
            }
        }
        return output.toString();
    }

    @ParameterizedTest
    @ValueSource(strings = {"recipes", "events", "timers", "context", "payloads"})
    void aGuideQuotesOnlyTheTestedExamples(String guide) throws IOException {
        var sources = new StringBuilder();
        for (String example : List.of("recipes", "spring-shop")) {
            try (Stream<Path> files = Files.walk(Tools.checkout().resolve("examples/" + example + "/src"))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    sources.append(Files.readString(file));
                }
            }
        }

        assertThat(Manual.page("docs/" + guide + ".md").blocks("java", "sql", "js"))
                .filteredOn(block -> !block.isProgram())
                .map(Manual.Block::text)
                .isNotEmpty()
                .allSatisfy(block -> assertThat(sources)
                        .withFailMessage("No example has this code:%n%s", block)
                        .containsIgnoringWhitespaces(block));
    }

    @ParameterizedTest
    @CsvSource({
        "testing, examples/recipes/src/test/java/dev/afterword/examples/recipes/ReceiptTest.java",
        "spring, afterword-spring-boot-starter/src/test/java/dev/afterword/spring/Orders.java"
    })
    void aGuideOpensWithTestedCode(String guide, String source) throws IOException {
        assertThat(Files.readString(Tools.checkout().resolve(source)))
                .containsIgnoringWhitespaces(Manual.page("docs/" + guide + ".md")
                        .blocks("java")
                        .get(0)
                        .text());
    }
}
