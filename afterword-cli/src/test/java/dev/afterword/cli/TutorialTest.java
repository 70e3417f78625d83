package dev.afterword.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Manual;
import dev.afterword.testsupport.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Follows the tutorial as a reader does: saves its files, runs its SQL, and types its commands into a shell. */
class TutorialTest {
    /** Stands in for the tutorial's first block, which puts the launcher and its jar on the shell's paths. */
    private static final String SETUP = """
            java() { "$JAVA" -XX:TieredStopAtLevel=1 "$@"; }
            afterword() { java dev.afterword.cli.Main "$@"; }
            """;

    @RegisterExtension
    final TestDatabase database = new TestDatabase();

    @TempDir
    Path folder;

    @Test
    void eachCommandPrintsWhatThePageShows() throws Exception {
        for (Manual.Block block : Manual.page("docs/tutorial.md").blocks("sql", "java", "console")) {
            switch (block.language()) {
                case "sql" -> database.execute(block.text());
                case "java" -> Files.writeString(folder.resolve(block.programName() + ".java"), block.text());
                default -> {
                    for (String exchange : block.text().split("(?m)^(?=\\$ )")) {
                        type(exchange.lines().toList());
                    }
                }
            }
        }

        assertThat(database.column("select order_id::text from receipts order by 1"))
                .containsExactly("1", "3");
    }

    /** Runs the first line, and expects the others in its output. An ellipsis stands for any text. */
    private void type(List<String> exchange) throws Exception {
        var shell = new ProcessBuilder("bash", "-c", SETUP + exchange.get(0).substring("$ ".length()));
        shell.directory(folder.toFile());
        shell.environment().put("JAVA", System.getProperty("java.home") + "/bin/java");
        shell.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        shell.environment().put("AFTERWORD_URL", database.url());
        try (var command = new ChildProcess(shell)) {
            assertThat(command.process().waitFor()).as(command.output()).isZero();
            for (String line : exchange.subList(1, exchange.size())) {
                assertThat(command.output())
                        .as(exchange.get(0))
                        .containsPattern(
                                Stream.of(line.split("…")).map(Pattern::quote).collect(joining(".*")));
            }
        }
    }
}
