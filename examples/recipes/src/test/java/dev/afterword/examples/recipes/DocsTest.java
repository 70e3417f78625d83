package dev.afterword.examples.recipes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The code that the README and the guides show is code that runs. */
class DocsTest {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w+)\\R(.*?)^```");

    @RegisterExtension
    final TestDatabase database = new TestDatabase();

    private static List<String> blocks(String page, String... languages) throws IOException {
        return BLOCK.matcher(Files.readString(Tools.checkout().resolve(page)))
                .results()
                .filter(block -> List.of(languages).contains(block.group(1)))
                .map(block -> block.group(2))
                .toList();
    }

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

    /** Runs each Java block of a page as a program, then its SQL, and returns what the programs printed. */
    private String run(String page, Path folder) throws Exception {
        var output = new StringBuilder();
        for (String source : blocks(page, "java")) {
            var command = new ProcessBuilder(
                    Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "-cp",
                    System.getProperty("java.class.path"),
                    Files.writeString(folder.resolve("Block.java"), source).toString());
            command.environment().put("AFTERWORD_URL", database.url());
            try (var program = new ChildProcess(command)) {
                int status = program.process().waitFor();
                assertThat(status).as(program.output()).isZero();
                output.append(program.output());
            }
        }
        blocks(page, "sql").forEach(database::execute);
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

        assertThat(blocks("docs/" + guide + ".md", "java", "sql", "js"))
                .isNotEmpty()
                .allSatisfy(block -> assertThat(sources)
                        .withFailMessage("No example has this code:%n%s", block)
                        .containsIgnoringWhitespaces(block));
    }
}
