package dev.afterword.testsupport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A real process that a test can watch, freeze and kill. */
public final class ChildProcess implements AutoCloseable {
    private static final Set<Process> OPEN = ConcurrentHashMap.newKeySet();
    private static boolean exiting;

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(ChildProcess::killAll));
    }

    private final Path log = Files.createTempFile("afterword-child", ".log");
    private final Process process;

    public ChildProcess(ProcessBuilder command) throws IOException {
        process = start(command.redirectErrorStream(true).redirectOutput(log.toFile()));
    }

    private static synchronized Process start(ProcessBuilder command) throws IOException {
        if (exiting) {
            throw new IOException("This JVM is exiting");
        }
        Process started = command.start();
        OPEN.add(started);
        return started;
    }

    // A run that is interrupted must leave no process behind, though its threads go on and may try to start more.
    private static synchronized void killAll() {
        exiting = true;
        OPEN.forEach(ChildProcess::killWithDescendants);
    }

    private static void killWithDescendants(Process process) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }

    /** Runs a main class in a new JVM, on this one's class path. */
    public static ChildProcess java(Class<?> main, String... arguments) throws IOException {
        return java(System.getProperty("java.class.path"), main, arguments);
    }

    public static ChildProcess java(String classPath, Class<?> main, String... arguments) throws IOException {
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx128m",
                "-cp",
                classPath,
                main.getName()));
        command.addAll(List.of(arguments));
        return new ChildProcess(new ProcessBuilder(command));
    }

    public Process process() {
        return process;
    }

    /** All that it has written to stdout and stderr. */
    public String output() throws IOException {
        return new String(Files.readAllBytes(log), UTF_8);
    }

    public void awaitOutput(String text) {
        await().untilAsserted(() -> assertThat(output()).contains(text));
    }

    /** Sends a signal by name, such as {@code STOP}, {@code CONT} or {@code TERM}. */
    public void signal(String name) throws IOException, InterruptedException {
        new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                .start()
                .waitFor();
    }

    /** Sends SIGKILL and waits for the end. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() throws IOException {
        killWithDescendants(process);
        OPEN.remove(process);
        Files.deleteIfExists(log);
    }
}
