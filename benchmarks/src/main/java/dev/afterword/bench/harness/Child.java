package dev.afterword.bench.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Another process, spoken to in lines. It shares our stderr. */
public final class Child implements AutoCloseable {
    private final Process process;
    private final BufferedReader output;
    private final Writer input;

    public Child(ProcessBuilder command) throws IOException {
        process = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        output = process.inputReader(UTF_8);
        input = process.outputWriter(UTF_8);
    }

    /** Runs a main class in a new JVM, on this one's class path. */
    public static Child java(List<String> options, Class<?> main, List<String> arguments) throws IOException {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.add("-Dafterword.checkout=" + Run.checkout());
        command.add(main.getName());
        command.addAll(arguments);
        var builder = new ProcessBuilder(command);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        return new Child(builder);
    }

    /** Runs a script of {@code benchmarks/node}. */
    public static Child node(String script, String... arguments) throws IOException {
        List<String> command =
                Stream.concat(Stream.of("node", script), Stream.of(arguments)).toList();
        return new Child(new ProcessBuilder(command)
                .directory(Run.checkout().resolve("benchmarks/node").toFile()));
    }

    /** Makes this JVM end with its parent, and the processes that it started end with it. */
    @SuppressWarnings("FutureReturnValueIgnored")
    public static void endTogether() {
        ProcessHandle.current().parent().orElseThrow().onExit().thenRun(() -> System.exit(1));
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> kill(ProcessHandle.current().descendants())));
    }

    public void send(String line) throws IOException {
        input.write(line + "\n");
        input.flush();
    }

    /** The next line of its output. */
    public String receive() throws IOException {
        String line = output.readLine();
        if (line == null) {
            throw new IOException("Process " + process.pid() + " ended early");
        }
        return line;
    }

    /** The rest of its output. */
    public Stream<String> lines() {
        return output.lines();
    }

    public Process process() {
        return process;
    }

    @Override
    public void close() {
        // The id of a process that has ended may be another's by now.
        if (process.isAlive()) {
            kill(Stream.concat(process.descendants(), Stream.of(process.toHandle())));
            process.onExit().join();
        }
    }

    private static void kill(Stream<ProcessHandle> processes) {
        processes.toList().forEach(ProcessHandle::destroyForcibly);
    }
}
