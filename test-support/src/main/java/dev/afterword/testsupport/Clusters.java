package dev.afterword.testsupport;

import static org.awaitility.Awaitility.await;

import dev.afterword.localpostgres.LocalPostgres;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import org.apache.commons.io.FileUtils;

/** What happens to a PostgreSQL in production. */
public final class Clusters {
    private Clusters() {}

    /** Kills every process of the server with SIGKILL. {@link LocalPostgres#resume} then runs crash recovery. */
    public static void crash(LocalPostgres server) throws IOException {
        long pid = Long.parseLong(
                Files.readAllLines(server.directory().resolve("postmaster.pid")).get(0));
        ProcessHandle postmaster = ProcessHandle.of(pid).orElseThrow();
        var processes = new ArrayList<>(postmaster.descendants().toList());
        processes.add(0, postmaster);
        processes.forEach(ProcessHandle::destroyForcibly);
        await().atMost(Duration.ofMinutes(1)).until(() -> processes.stream().noneMatch(ProcessHandle::isAlive));
        server.stop();
    }

    /** Makes {@code standby} a synchronous standby of {@code primary}, which restarts for the copy. */
    public static void follow(LocalPostgres primary, LocalPostgres standby) throws IOException {
        standby.stop();
        primary.stop();
        FileUtils.cleanDirectory(standby.directory().toFile());
        FileUtils.copyDirectory(
                primary.directory().toFile(), standby.directory().toFile());
        Files.createFile(standby.directory().resolve("standby.signal"));
        configure(standby, "primary_conninfo = 'host=127.0.0.1 user=postgres port=" + primary.port() + "'");
        configure(primary, "synchronous_standby_names = '*'");
        primary.resume();
        standby.resume();
    }

    public static void promote(LocalPostgres standby) {
        TestDatabase.execute(standby.dataSource("postgres"), "select pg_promote()");
    }

    private static void configure(LocalPostgres server, String line) throws IOException {
        Files.writeString(server.directory().resolve("postgresql.auto.conf"), line + "\n");
    }
}
