package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.brokers.KafkaBroker;
import dev.afterword.test.DestinationContract.Arrival;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The packaged command, as a user starts it: through bin/afterword, from another folder. */
class CommandLineTest {
    @RegisterExtension
    final Scene scene = new Scene();

    @TempDir
    Path folder;

    @Test
    void theRelayDeliversToKafkaAndRabbitMqFromItsYaml() throws Exception {
        String name = scene.queue.name();
        var topic = scene.db.closing(new KafkaTarget(name, Map.of()));
        var rabbit = scene.db.closing(new RabbitTarget(name));
        Files.writeString(
                folder.resolve("relay.yaml"), """
                queues:
                  to.kafka:
                    kafka:
                      servers: %s
                      topic: %s
                      properties:
                        security.protocol: SASL_PLAINTEXT
                        sasl.mechanism: PLAIN
                        sasl.jaas.config: org.apache.kafka.common.security.plain.PlainLoginModule required username="relay" password="${KAFKA_PASSWORD}";
                  to.rabbit:
                    rabbitmq: {url: "%s", routing-key: %2$s}
                """.formatted(topic.broker.saslServers(), name, rabbit.broker.url()));
        Files.writeString(folder.resolve("order.json"), "\"é\"\n");

        assertThat(afterword("stage", "to.kafka", "order.json", "--key", "é")
                        .process()
                        .waitFor())
                .isZero();
        assertThat(afterword("stage", "to.rabbit", "order.json").process().waitFor())
                .isZero();
        ChildProcess relay = afterword("relay", "--config", "relay.yaml");
        scene.awaitCount("completed", 2);

        assertThat(topic.records())
                .singleElement()
                .satisfies(record ->
                        assertThat(List.of(record.key(), record.value())).containsExactly("é", "\"é\""));
        assertThat(rabbit.arrivals()).extracting(Arrival::payload).containsExactly("\"é\"");
        ChildProcess doctor = afterword("doctor", "--config", "relay.yaml");
        assertThat(doctor.process().waitFor()).as(doctor.output()).isZero();
        relay.signal("TERM");
        assertThat(relay.process().waitFor()).isZero();
        assertThat(relay.output() + doctor.output()).doesNotContain(KafkaBroker.PASSWORD, "ERROR");
    }

    // Through a shell, so that the arguments are UTF-8 whatever this JVM's locale.
    private ChildProcess afterword(String... arguments) throws IOException {
        Path script = Files.writeString(
                Files.createTempFile(folder, "run", ".sh"), "exec \"$1\" " + String.join(" ", arguments));
        var command = new ProcessBuilder(
                        "sh",
                        script.toString(),
                        Tools.checkout().resolve("bin/afterword").toString())
                .directory(folder.toFile());
        command.environment()
                .putAll(Map.of("AFTERWORD_URL", scene.db.url(), "KAFKA_PASSWORD", KafkaBroker.PASSWORD, "LC_ALL", "C"));
        return scene.db.closing(new ChildProcess(command));
    }
}
