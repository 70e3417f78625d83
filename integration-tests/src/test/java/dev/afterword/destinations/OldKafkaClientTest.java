package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Route;
import dev.afterword.kafka.Kafka;
import dev.afterword.testsupport.ChildProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.postgresql.ds.PGSimpleDataSource;

/** Spring Boot 3 brings kafka-clients 3.9, which splits a batch for ever if its topic takes only smaller ones. */
class OldKafkaClientTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private final String name = scene.queue.name();

    @Test
    void aTopicWithASmallLimitGetsEveryMessageOnce() throws Exception {
        var topic = scene.db.closing(new KafkaTarget(name, Map.of("max.message.bytes", "4000")));
        List<UUID> ids = scene.stage(1000, n -> scene.draftOfSize(200));

        ChildProcess relay = startRelay(topic);

        scene.awaitCount("completed", ids.size());
        assertThat(topic.ids()).containsExactlyInAnyOrderElementsOf(ids);
        assertThat(relay.output()).doesNotContain("MESSAGE_TOO_LARGE");
    }

    @Test
    void aLimitThatIsLoweredLaterSpendsNoAttempt() throws Exception {
        var topic = scene.db.closing(new KafkaTarget(name, Map.of()));
        ChildProcess relay = startRelay(topic);
        scene.stage(scene.draft(0));
        scene.awaitCount("completed", 1);

        topic.broker.configure(name, "max.message.bytes", "4000");
        List<UUID> ids = scene.stage(1000, n -> scene.draftOfSize(200));

        scene.awaitCount("completed", 1 + ids.size());
        topic.awaitAll(ids);
        assertThat(relay.output()).contains("now have at most 4000");
    }

    private ChildProcess startRelay(KafkaTarget topic) throws IOException {
        String classPath = System.getProperty("java.class.path")
                .replaceFirst(
                        "[^" + File.pathSeparator + "]*kafka-clients-[^/]*\\.jar",
                        "target/old-client/kafka-clients.jar");
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ChildProcess relay = scene.db.closing(new ChildProcess(new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                classPath,
                Main.class.getName(),
                scene.db.url(),
                topic.broker.servers(),
                name)));
        relay.awaitOutput("old-client/kafka-clients.jar");
        return relay;
    }

    static final class Main {
        public static void main(String[] arguments) throws InterruptedException {
            var database = new PGSimpleDataSource();
            database.setUrl(arguments[0]);
            Kafka kafka = Kafka.at(arguments[1])
                    .property("request.timeout.ms", "3000")
                    .property("delivery.timeout.ms", "4000");
            Outbox.on(database)
                    .relay()
                    .route(Route.to(OutboxQueue.raw(arguments[2]), kafka).with(Scene.NO_SECOND_CHANCE))
                    .start();
            System.out.println("Relaying with "
                    + KafkaProducer.class.getProtectionDomain().getCodeSource().getLocation());
            Thread.currentThread().join();
        }
    }
}
