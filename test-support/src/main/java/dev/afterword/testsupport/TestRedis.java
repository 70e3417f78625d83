package dev.afterword.testsupport;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A real redis-server on a free port. Close it, or hold it in an instance field marked {@code @RegisterExtension}. */
public final class TestRedis implements AfterEachCallback, AutoCloseable {
    private static final Pattern READY = Pattern.compile("Ready to accept connections|Sentinel ID is");
    private static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Path program = Tools.require("redis-server");
    private final Path directory;
    private final int port;
    private final boolean sentinel;
    private @Nullable ChildProcess server;

    /** Starts it with these lines of redis.conf, in which {@code $PORT} stands for its port. By default it saves nothing. */
    public TestRedis(String... settings) {
        String own = String.join("\n", settings);
        sentinel = own.contains("sentinel monitor");
        try {
            directory = Files.createTempDirectory("afterword-redis");
            port = Tools.freePort();
            String all = "bind 127.0.0.1\nport $PORT\nsave \"\"\n" + own + "\n";
            Files.writeString(directory.resolve("redis.conf"), all.replace("$PORT", Integer.toString(port)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start();
    }

    public int port() {
        return port;
    }

    public String url() {
        return "redis://127.0.0.1:" + port;
    }

    /** Starts it again after {@link #stop}, on the same port and files. */
    public synchronized void start() {
        var command = new ArrayList<>(
                List.of(program.toString(), directory.resolve("redis.conf").toString()));
        if (sentinel) {
            command.add("--sentinel");
        }
        try {
            var started = new ChildProcess(new ProcessBuilder(command).directory(directory.toFile()));
            server = started;
            await().atMost(TIMEOUT)
                    .pollInterval(Duration.ofMillis(10))
                    .until(() -> READY.matcher(started.output()).find()
                            || !started.process().isAlive());
            if (!started.process().isAlive()) {
                throw new IOException("redis-server did not start:\n" + started.output());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Kills it, as a crash would. */
    public synchronized void stop() throws IOException {
        if (server != null) {
            server.close();
            server = null;
        }
    }

    public synchronized ChildProcess process() {
        return requireNonNull(server, "Redis is stopped");
    }

    /** What redis-cli prints for these arguments: a line for each value. */
    public String cli(String... arguments) {
        var command = new ArrayList<>(List.of(Tools.require("redis-cli").toString(), "-p", Integer.toString(port)));
        command.addAll(List.of(arguments));
        try (var child = new ChildProcess(new ProcessBuilder(command))) {
            child.process().onExit().join();
            return child.output().strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        close();
    }

    @Override
    public void close() throws IOException {
        stop();
        if (Files.exists(directory)) {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }
}
