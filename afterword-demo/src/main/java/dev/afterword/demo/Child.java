package dev.afterword.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.AfterwordException;
import dev.afterword.cli.Main;
import dev.afterword.localpostgres.LocalPostgres;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A JVM of the demo's own. It ends when its stdin does, so it cannot outlive the demo, however that ends. */
final class Child implements AutoCloseable {
    private static final Duration TIME_TO_END = Duration.ofSeconds(15);

    private final Role role;
    private final Process process;

    enum Role {
        POSTGRES,
        SHOP,
        RELAY
    }

    Child(Role role, Map<String, String> environment, String... arguments) throws IOException {
        this.role = role;
        var command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                // A JVM that is killed would leave this file behind.
                "-XX:-UsePerfData",
                "-Xmx128m",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName(),
                role.name()));
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().putAll(environment);
        process = builder.start();
    }

    public static void main(String[] arguments) throws IOException {
        var orphanWatch = new Thread(Child::exitAtEndOfInput, "orphan-watch");
        orphanWatch.start();
        try {
            switch (Role.valueOf(arguments[0])) {
                case POSTGRES -> System.out.println(LocalPostgres.start().url("postgres"));
                case SHOP -> System.out.println(Shop.open(System.getenv()));
                case RELAY -> Main.main(Arrays.copyOfRange(arguments, 1, arguments.length));
            }
        } catch (IOException | RuntimeException e) {
            System.err.println(
                    "The demo's " + arguments[0].toLowerCase(Locale.ROOT) + " could not start: " + e.getMessage());
            System.exit(1);
        }
    }

    /** Waits until it has started, and returns the address that it printed. */
    String address() throws IOException {
        String line = process.inputReader(UTF_8).readLine();
        if (line == null) {
            throw new AfterwordException("its " + role.name().toLowerCase(Locale.ROOT) + " did not start");
        }
        return line;
    }

    long pid() {
        return process.pid();
    }

    /** SIGKILL: no hook runs, and nothing is flushed. */
    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit()
                .completeOnTimeout(process, TIME_TO_END.toSeconds(), TimeUnit.SECONDS)
                .join();
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        kill();
    }

    private static void exitAtEndOfInput() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            System.exit(0);
        }
    }
}
