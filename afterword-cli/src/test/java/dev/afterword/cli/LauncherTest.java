package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** When bin/afterword builds, in a skeleton of a checkout whose mvn and java only leave traces. */
class LauncherTest {
    @TempDir
    Path folder;

    private Path checkout;
    private Path source;

    @BeforeEach
    void layOut() throws IOException {
        checkout = folder.resolve("a checkout");
        source = write("afterword-cli/src/main/Main.java", "first");
        write("pom.xml", "");
        write("bin/afterword", Files.readString(Tools.checkout().resolve("bin/afterword")));
        write("bin/tools.sh", Files.readString(Tools.checkout().resolve("bin/tools.sh")));
        write("tools/bin/mvn", """
                #!/bin/sh
                echo built >> builds
                echo "the build's output"
                sleep 0.5
                cp afterword-cli/src/main/Main.java afterword-cli/target/afterword.jar
                ! grep -q broken afterword-cli/src/main/Main.java
                """);
        write("tools/bin/java", """
                #!/bin/sh
                while [ $# -gt 0 ] && [ "$1" != -jar ]; do shift; done
                [ $# -gt 0 ] && echo "$(cat "$2") $3"
                """);
        Files.createSymbolicLink(folder.resolve("link"), Path.of("a checkout/bin/afterword"));
    }

    @Test
    void severalAtOnceBuildOnceAndKeepStdoutForTheResult() throws Exception {
        var started = List.of(start(), start(), start());

        for (Process process : started) {
            assertThat(stdout(process)).isEqualTo("first one argument\n");
        }
        assertThat(checkout.resolve("builds")).hasContent("built");
    }

    @Test
    void aChangedSourceIsBuiltAgainAndAFailedBuildIsNeverRun() throws Exception {
        stdout(start());

        change("broken");
        assertThat(start().waitFor()).isEqualTo(1);
        assertThat(start().waitFor()).isEqualTo(1);
        change("second");

        assertThat(stdout(start())).startsWith("second");
    }

    @Test
    void theLockOfAKilledBuildHoldsNothingUp() throws Exception {
        Process gone = new ProcessBuilder("true").start();
        gone.waitFor();
        Path home = Files.createDirectories(checkout.resolve("afterword-cli/target/launcher"));
        Files.createSymbolicLink(home.resolve("lock"), Path.of(String.valueOf(gone.pid())));

        assertThat(stdout(start())).startsWith("first");
    }

    private void change(String text) throws IOException {
        Files.writeString(source, text);
        Files.setLastModifiedTime(source, FileTime.from(Instant.now()));
    }

    private Path write(String name, String text) throws IOException {
        Path file = checkout.resolve(name);
        Files.createDirectories(file.getParent());
        assertThat(Files.writeString(file, text).toFile().setExecutable(true)).isTrue();
        return file;
    }

    private Process start() throws IOException {
        var command = new ProcessBuilder(folder.resolve("link").toString(), "one argument")
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        command.environment().put("JAVA_HOME", checkout.resolve("tools").toString());
        command.environment()
                .merge("PATH", checkout.resolve("tools/bin").toString(), (path, tools) -> tools + ":" + path);
        return command.start();
    }

    private static String stdout(Process process) throws Exception {
        String out = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).isZero();
        return out;
    }
}
