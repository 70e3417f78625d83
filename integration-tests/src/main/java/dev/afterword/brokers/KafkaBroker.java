package dev.afterword.brokers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.jspecify.annotations.Nullable;

/** One Kafka node in this JVM. It creates no topic by itself. */
public final class KafkaBroker implements AutoCloseable {
    /** The password of the user {@code relay} at {@link #saslServers}. */
    public static final String PASSWORD = "correct-horse";

    private final Scratch scratch = new Scratch("kafka");
    private final int[] ports = Scratch.ports(3);
    private final Map<String, String> overrides;
    private @Nullable KafkaRaftServer server;

    private KafkaBroker(Map<String, String> overrides) throws IOException {
        this.overrides = overrides;
    }

    public static KafkaBroker start() throws Exception {
        return start(Map.of());
    }

    public static KafkaBroker start(Map<String, String> overrides) throws Exception {
        var broker = new KafkaBroker(overrides);
        String folder = broker.scratch.folder.toString();
        new Formatter()
                .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                .setNodeId(1)
                .setClusterId(Uuid.randomUuid().toString())
                .setControllerListenerName("CONTROLLER")
                .setMetadataLogDirectory(folder)
                .addDirectory(folder)
                .run();
        broker.resume();
        return broker;
    }

    public String servers() {
        return "127.0.0.1:" + ports[0];
    }

    /** A listener that asks for SASL/PLAIN. */
    public String saslServers() {
        return "127.0.0.1:" + ports[2];
    }

    public void createTopic(String name, int partitions, Map<String, String> settings)
            throws ExecutionException, InterruptedException {
        try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", servers()))) {
            admin.createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
                    .all()
                    .get();
        }
    }

    public void configure(String topic, String setting, String value) throws ExecutionException, InterruptedException {
        try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", servers()))) {
            var change = new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET);
            admin.incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), List.of(change)))
                    .all()
                    .get();
        }
    }

    public synchronized void stop() {
        if (server != null) {
            server.shutdown();
            server.awaitShutdown();
            server = null;
        }
    }

    /** Starts it again, on the same ports and data. */
    public synchronized void resume() {
        if (server == null) {
            server = new KafkaRaftServer(KafkaConfig.fromProps(settings()), Time.SYSTEM);
            server.startup();
        }
    }

    private Properties settings() {
        String controller = "127.0.0.1:" + ports[1];
        var settings = new Properties();
        settings.setProperty("process.roles", "broker,controller");
        settings.setProperty("node.id", "1");
        settings.setProperty("log.dirs", scratch.folder.toString());
        settings.setProperty("controller.quorum.voters", "1@" + controller);
        settings.setProperty("controller.listener.names", "CONTROLLER");
        settings.setProperty(
                "listeners",
                "PLAINTEXT://" + servers() + ",CONTROLLER://" + controller + ",SASL_PLAINTEXT://" + saslServers());
        settings.setProperty(
                "listener.security.protocol.map",
                "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT");
        settings.setProperty("sasl.enabled.mechanisms", "PLAIN");
        settings.setProperty(
                "listener.name.sasl_plaintext.plain.sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required user_relay=\"" + PASSWORD + "\";");
        settings.setProperty("auto.create.topics.enable", "false");
        settings.setProperty("controlled.shutdown.enable", "false");
        settings.setProperty("offsets.topic.replication.factor", "1");
        settings.setProperty("offsets.topic.num.partitions", "1");
        settings.setProperty("group.initial.rebalance.delay.ms", "0");
        settings.setProperty("log.cleaner.dedupe.buffer.size", "2097152");
        settings.putAll(overrides);
        return settings;
    }

    @Override
    public void close() throws IOException {
        stop();
        scratch.close();
    }
}
