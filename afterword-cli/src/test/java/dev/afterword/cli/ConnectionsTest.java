package dev.afterword.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.Tools;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Passwords and TLS, on a server of its own because the tests change how it lets clients in. */
class ConnectionsTest extends WithCli {
    private static final LocalPostgres SERVER = LocalPostgres.start(Map.of());

    @Override
    TestDatabase database() {
        return new TestDatabase(SERVER);
    }

    @AfterAll
    static void stopServer() {
        SERVER.close();
    }

    private Path data() {
        return Path.of((String) database.column("show data_directory").get(0));
    }

    private void requireOf(String role, String method) throws Exception {
        database.execute("create role " + role + " login superuser");
        Files.writeString(
                data().resolve("pg_hba.conf"),
                "host all postgres 127.0.0.1/32 trust\n" + method.formatted("all " + role + " 127.0.0.1/32") + "\n");
        database.execute("select pg_reload_conf()");
    }

    private Path certificate(String name) throws Exception {
        Path file = data().resolve(name + ".crt");
        Path key = data().resolve(name + ".key");
        var command = new ProcessBuilder(Tools.require("openssl").toString(), "req", "-x509", "-nodes");
        command.command().addAll(List.of("-newkey", "rsa:2048", "-subj", "/CN=" + name));
        command.command().addAll(List.of("-keyout", key.toString(), "-out", file.toString()));
        try (var openssl = new ChildProcess(command)) {
            assertThat(openssl.process().waitFor()).as(openssl.output()).isZero();
        }
        Files.setPosixFilePermissions(key, PosixFilePermissions.fromString("rw-------"));
        Files.setOwner(key, Files.getOwner(data()));
        return file;
    }

    @Test
    void aRotatedPasswordIsUsedByTheNextConnection() throws Exception {
        requireOf("rotating", "host %s scram-sha-256");
        Path secret = folder.resolve("url");
        String url = environment.get("AFTERWORD_URL").replace("postgres@", "rotating:%s@");
        database.execute("alter role rotating password 'one'");
        Files.writeString(secret, url.formatted("one"));
        var shared = new SharedOptions(
                new Terminal(System.in, System.out, System.err, false),
                Map.of("AFTERWORD_URL_FILE", secret.toString()));

        String forCapture = shared.database().jdbcForRotation();
        try (var pool = Connections.forService(shared.database())) {
            Object first = TestDatabase.execute(pool, "select pg_backend_pid()").get(0);
            database.execute("alter role rotating password 'two'");
            Files.writeString(secret, url.formatted("two") + "\r\n");
            database.execute("select pg_terminate_backend(pid) from pg_stat_activity where usename = 'rotating'");

            await().ignoreExceptions()
                    .until(() -> TestDatabase.execute(pool, "select pg_backend_pid()"), pids -> !pids.contains(first));
        }
        try (Connection capture = DriverManager.getConnection(forCapture)) {
            assertThat(TestDatabase.execute(capture, "select current_user::text"))
                    .containsExactly("rotating");
        }
    }

    @Test
    void tlsIsVerifiedAsTheEnvironmentAsksAndEachFailureHasARemedy() throws Exception {
        environment.put("PGSSLMODE", "verify-full");
        assertThat(cli("status").err()).contains("Set ssl = on");

        Path server = certificate("localhost");
        Path client = certificate("certified");
        database.execute("alter system set ssl_cert_file = 'localhost.crt'");
        database.execute("alter system set ssl_key_file = 'localhost.key'");
        database.execute("alter system set ssl_ca_file = 'certified.crt'");
        database.execute("alter system set ssl = on");
        requireOf("certified", "hostssl %s cert");
        environment.put("PGSSLROOTCERT", folder.resolve("missing.crt").toString());
        await().untilAsserted(() -> assertThat(cli("status").err()).contains("or to `system`"));

        for (String wrongRoot : List.of(client.toString(), "system")) {
            environment.put("PGSSLROOTCERT", wrongRoot);
            assertThat(cli("status").err()).contains("is not trusted");
        }
        environment.put("PGSSLROOTCERT", server.toString());
        assertThat(cli("status").err()).contains("Connect by a name");

        String url = environment.get("AFTERWORD_URL").replace("postgres@127.0.0.1", "certified@localhost");
        assertThat(cli("status", "--url", url).err()).contains("certificate");
        environment.put("PGSSLCERT", client.toString());
        environment.put("PGSSLKEY", data().resolve("certified.key").toString());
        cli("status", "--url", url).ok();
    }

    @Test
    void thePrintedUpgradeRunsAndNeedsAVersionThatExists() {
        String fresh = cli("migrate", "--print").ok().out();
        String upgrade = cli("migrate", "--print", "--from", "1").ok().out();

        assertThat(fresh).contains("create table afterword.relay");
        assertThat(upgrade).doesNotContain("create table afterword.relay").contains("afterword.stage");
        database.execute(upgrade);
        assertThat(cli("migrate", "--print", "--from", "99").err()).contains("must be 0 to");
        assertThat(cli("migrate", "--from", "1").exit()).isEqualTo(2);
    }
}
