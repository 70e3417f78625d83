package dev.afterword.localpostgres;

import io.zonky.test.db.postgres.embedded.EmbeddedPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** A PostgreSQL on a free loopback port, with fsync on. It and its data go when it is closed or the JVM exits. */
public final class LocalPostgres implements AutoCloseable {
    private final Path directory;
    private final Map<String, String> settings =
            new HashMap<>(Map.of("fsync", "on", "synchronous_commit", "on", "listen_addresses", "127.0.0.1"));
    private final Thread exitHook = new Thread(this::destroy, "afterword-local-postgres-exit");
    private final int port = Ports.reserve();
    private @Nullable EmbeddedPostgres server;
    private boolean closed;

    private LocalPostgres(Map<String, String> overrides) throws IOException {
        directory = Files.createTempDirectory("afterword-postgres");
        settings.putAll(overrides);
    }

    public static LocalPostgres start() {
        return start(Map.of());
    }

    /** Starts a server with these {@code postgresql.conf} settings. */
    public static LocalPostgres start(Map<String, String> settings) {
        try {
            var postgres = new LocalPostgres(settings);
            Runtime.getRuntime().addShutdownHook(postgres.exitHook);
            postgres.resume();
            return postgres;
        } catch (IOException e) {
            throw new UncheckedIOException("Could not start PostgreSQL", e);
        }
    }

    public int port() {
        return port;
    }

    /** The data directory. */
    public Path directory() {
        return directory;
    }

    /** The JDBC URL of a database, as the superuser. */
    public String url(String database) {
        return "jdbc:postgresql://127.0.0.1:" + port() + "/" + database + "?user=postgres";
    }

    /** Unpooled connections to a database, as the superuser. */
    public DataSource dataSource(String database) {
        var source = new PGSimpleDataSource();
        source.setUrl(url(database));
        return source;
    }

    /** Stops the server and keeps its data, for {@link #resume}. */
    public synchronized void stop() throws IOException {
        if (server != null) {
            server.close();
            server = null;
        }
    }

    /** Starts a stopped server again, on the same port. */
    public synchronized void resume() throws IOException {
        // Other threads go on while the JVM exits, and nothing would stop a server that they started then.
        if (closed) {
            throw new IOException("This PostgreSQL is closed");
        }
        var builder = EmbeddedPostgres.builder()
                .setDataDirectory(directory)
                .setCleanDataDirectory(false)
                .setRegisterShutdownHook(false)
                .setLocaleConfig("locale", "C")
                .setPGStartupWait(Duration.ofMinutes(2))
                .setPort(port);
        settings.forEach(builder::setServerConfig);
        server = builder.start();
    }

    @Override
    public void close() {
        destroy();
        try {
            Runtime.getRuntime().removeShutdownHook(exitHook);
        } catch (IllegalStateException alreadyExiting) {
            // The hook finds nothing left to do.
        }
    }

    private synchronized void destroy() {
        closed = true;
        try {
            stop();
            FileUtils.deleteDirectory(directory.toFile());
        } catch (IOException e) {
            throw new UncheckedIOException("Could not remove the PostgreSQL in " + directory, e);
        }
    }
}
