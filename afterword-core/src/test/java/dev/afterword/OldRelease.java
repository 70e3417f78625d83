package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Tools;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/** Release 0.1.0 of the core, compiled from the repository's history, with an application that uses it. */
record OldRelease(String classPath) {
    private static final String COMMIT = "56d91fc";

    static OldRelease buildIn(Path folder) throws IOException, InterruptedException {
        Path archive = folder.resolve("source.tar");
        run(Tools.checkout(), "git", "archive", "--output=" + archive, COMMIT + ":afterword-core/src/main");
        run(folder, "tar", "xf", archive.toString());
        Files.delete(folder.resolve("java/module-info.java"));
        Files.copy(
                Path.of("src/test/resources/upgrade/OldApplication.java.txt"),
                folder.resolve("java/OldApplication.java"));

        String classes = folder.resolve("resources").toString();
        String classPath = Stream.concat(
                        Stream.of(classes),
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .filter(entry -> entry.endsWith(".jar")))
                .collect(Collectors.joining(File.pathSeparator));
        var arguments = new ArrayList<>(List.of("-proc:none", "-encoding", "UTF-8", "-d", classes, "-cp", classPath));
        try (Stream<Path> files = Files.walk(folder.resolve("java"))) {
            files.filter(Files::isRegularFile).map(Path::toString).forEach(arguments::add);
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();
        return new OldRelease(classPath);
    }

    /** Starts the application, to {@code relay} or to {@code write}. */
    ChildProcess start(String job, String url) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new ChildProcess(new ProcessBuilder(
                java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", classPath, "OldApplication", job, url));
    }

    private static void run(Path folder, String... command) throws IOException, InterruptedException {
        try (var child = new ChildProcess(new ProcessBuilder(command).directory(folder.toFile()))) {
            assertThat(child.process().waitFor()).as(child.output()).isZero();
        }
    }
}
