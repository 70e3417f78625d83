package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Outbox;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs short commands in this JVM, and services in processes of their own, on a migrated database. */
abstract class WithCli {
    @RegisterExtension
    final TestDatabase database = database();

    @TempDir
    Path folder;

    final Outbox outbox = Outbox.on(database.dataSource());
    final Map<String, String> environment = new HashMap<>(
            Map.of("AFTERWORD_URL", "postgres://postgres@127.0.0.1:" + database.port() + "/" + database.name()));

    record Run(int exit, String out, String err) {
        Run ok() {
            assertThat(exit).as(err).isZero();
            return this;
        }

        JsonNode json() {
            return JsonMapper.shared().readTree(out);
        }
    }

    TestDatabase database() {
        return new TestDatabase();
    }

    @BeforeEach
    void migrate() {
        outbox.migrate();
    }

    Run cli(String... arguments) {
        return cli(new byte[0], arguments);
    }

    Run cli(byte[] stdin, String... arguments) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();
        int exit = Main.run(new Terminal(new ByteArrayInputStream(stdin), out, err, false), environment, arguments);
        return new Run(exit, out.toString(UTF_8), err.toString(UTF_8));
    }

    String stage(String queue, String json) {
        return cli(json.getBytes(UTF_8), "stage", queue).ok().out().strip();
    }

    String config(String yaml, Object... values) throws IOException {
        return Files.writeString(folder.resolve("relay.yaml"), yaml.formatted(values))
                .toString();
    }

    ChildProcess service(String... arguments) throws IOException {
        return database.closing(ChildProcess.java(
                Main.class,
                Stream.concat(Stream.of(arguments), Stream.of("--url", environment.get("AFTERWORD_URL")))
                        .toArray(String[]::new)));
    }

    ChildProcess relay(String yaml, Object... values) throws IOException {
        ChildProcess relay = service("relay", "--config", config(yaml, values));
        relay.awaitOutput("Relaying");
        return relay;
    }

    Receiver receiver() throws IOException {
        return database.closing(new Receiver());
    }

    long count(String status) {
        return database.count("select count(*) from afterword.messages where status = ?", status);
    }

    void awaitCount(String status, long expected) {
        await().untilAsserted(() -> assertThat(count(status)).isEqualTo(expected));
    }
}
