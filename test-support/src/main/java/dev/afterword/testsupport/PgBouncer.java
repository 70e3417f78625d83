package dev.afterword.testsupport;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** A real PgBouncer in transaction mode. */
public final class PgBouncer implements AutoCloseable {
    private final int port = Tools.freePort();
    private final String role;
    private final Path users;
    private final Path settings;
    private final ChildProcess process;

    public PgBouncer(int serverPort, String role) throws IOException {
        this.role = role;
        var command = new ArrayList<>(List.of(Tools.require("pgbouncer").toString()));
        users = readable("\"" + role + "\" \"\"\n");
        settings = readable("""
                [databases]
                * = host=127.0.0.1 port=%d
                [pgbouncer]
                listen_addr = 127.0.0.1
                listen_port = %d
                unix_socket_dir =
                auth_type = trust
                auth_file = %s
                pool_mode = transaction
                ignore_startup_parameters = extra_float_digits
                """.formatted(serverPort, port, users));
        if ("root".equals(System.getProperty("user.name"))) {
            command.addAll(List.of("--user", "nobody"));
        }
        command.add(settings.toString());
        process = new ChildProcess(new ProcessBuilder(command));
        process.awaitOutput("process up");
    }

    /** Before 1.21, PgBouncer cannot carry server-side prepared statements. */
    public String url(String database) {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + database + "?prepareThreshold=0&user=" + role;
    }

    @Override
    public void close() throws IOException {
        process.close();
        Files.delete(users);
        Files.delete(settings);
    }

    private static Path readable(String text) throws IOException {
        Path file = Files.writeString(Files.createTempFile("afterword-pgbouncer", ".ini"), text);
        return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
    }
}
