package dev.afterword.compatibility;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.ConnectionFactory;
import com.sun.net.httpserver.HttpServer;
import dev.afterword.brokers.KafkaBroker;
import dev.afterword.brokers.RabbitBroker;
import dev.afterword.compatibility.CoreApplication.Order;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.TestRedis;
import dev.afterword.testsupport.Tools;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs applications on the libraries that users really have: those that the modules in class-paths resolve. */
class LibraryVersionsTest {
    @RegisterExtension
    final TestDatabase database = new TestDatabase();

    @Test
    void theCoreWorksBesideAnOlderJackson() throws Exception {
        assertThat(classPath("jackson-2.19")).contains("jackson-annotations-2.19");

        ChildProcess program = start("jackson-2.19", CoreApplication.class, database.url());

        assertThat(program.process().waitFor()).as(program.output()).isZero();
        assertThat(program.output()).contains(Order.SAMPLE + " {shop=one}");
    }

    /** The applications here cannot reach every line, so this looks for what would fail in them. */
    @Test
    void librariesUseJackson3OnlyWhereUsersBringIt() throws IOException {
        var users = new ArrayList<String>();
        try (var modules = Files.newDirectoryStream(Tools.checkout(), "afterword-*")) {
            for (Path module : modules) {
                if (!Set.of("afterword-bom", "afterword-cli", "afterword-demo")
                        .contains(module.getFileName().toString())) {
                    users.addAll(sourcesWith("import tools.jackson.", module.resolve("src/main/java")));
                }
            }
        }

        assertThat(users)
                .contains("JacksonCodec.java")
                .isSubsetOf(
                        "JsonCodec.java",
                        "JacksonCodec.java",
                        "StandardCodec.java",
                        "AfterwordAutoConfiguration.java",
                        "Workers.java");
    }

    @Nested
    class OnSpringBoot {
        private static TestDatabase servers;
        private static TestRedis redis;
        private static RabbitBroker rabbit;
        private static KafkaBroker kafka;
        private static HttpServer receiver;

        @BeforeAll
        static void startServers() throws Exception {
            servers = new TestDatabase();
            redis = servers.closing(new TestRedis());
            rabbit = servers.closing(RabbitBroker.start(Tools.require("rabbitmq-server")));
            var factory = new ConnectionFactory();
            factory.setHost("127.0.0.1");
            factory.setPort(rabbit.port());
            try (var connection = factory.newConnection()) {
                connection.createChannel().queueDeclare("orders", true, false, false, Map.of());
            }
            kafka = servers.closing(KafkaBroker.start());
            kafka.createTopic("orders", 1, Map.of());
            receiver = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
            receiver.createContext("/", exchange -> {
                exchange.getRequestBody().readAllBytes();
                exchange.sendResponseHeaders(204, -1);
                exchange.close();
            });
            receiver.start();
            servers.<AutoCloseable>closing(() -> receiver.stop(0));
        }

        @AfterAll
        static void stopServers() {
            servers.close();
        }

        @ParameterizedTest
        @ValueSource(strings = {"3-oldest", "3-newest", "4-oldest", "4-newest"})
        void everyDestinationCaptureAndTheDashboardWork(String line) throws Exception {
            database.execute("""
                    create table outboxevent (
                        id uuid primary key, aggregatetype text not null, aggregateid text, type text, payload jsonb)
                    """);
            int dashboard = Tools.freePort();
            ChildProcess application = start(
                    "boot/" + line,
                    BootApplication.class,
                    "--logging.level.root=warn",
                    "--spring.datasource.url=" + database.url(),
                    "--afterword.capture.table=outboxevent",
                    "--afterword.capture.url=" + database.url(),
                    "--afterword.http.port=" + dashboard,
                    "--afterword.http.token=a-token-that-is-long-enough",
                    "--afterword.queues.to-webhook.webhook.url=http://127.0.0.1:"
                            + receiver.getAddress().getPort(),
                    "--afterword.queues.to-bullmq.bullmq.url=" + redis.url(),
                    "--afterword.queues.to-kafka.kafka.servers=" + kafka.servers(),
                    "--afterword.queues.to-kafka.kafka.topic=orders",
                    "--afterword.queues.to-rabbitmq.rabbitmq.url=" + rabbit.url(),
                    "--afterword.queues.to-rabbitmq.rabbitmq.routing-key=orders");
            await().atMost(Duration.ofMinutes(3))
                    .until(() -> application.output().contains("All staged")
                            || !application.process().isAlive());
            assertThat(application.output()).contains("All staged");

            database.execute("insert into outboxevent values (gen_random_uuid(), 'to-webhook', '1', 'Paid', '{}')");

            await().untilAsserted(() -> assertThat(
                            database.count("select count(*) from afterword.messages where status = 'completed'"))
                    .as(application.output())
                    .isEqualTo(BootApplication.QUEUES.size() + 1));
            assertThat(overview(dashboard)).contains(BootApplication.QUEUES);
            assertThat(application.output())
                    .contains(Order.SAMPLE.toString())
                    .doesNotContain("NoSuchMethodError", "NoSuchFieldError", "NoClassDefFoundError");
        }
    }

    private static List<String> sourcesWith(String text, Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().endsWith(".java"))
                    .filter(file -> contentOf(file.toFile(), UTF_8).contains(text))
                    .map(file -> file.getFileName().toString())
                    .toList();
        }
    }

    private static String overview(int port) throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/"))
                .header("Authorization", "Bearer a-token-that-is-long-enough");
        return HttpClient.newHttpClient()
                .send(request.build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }

    private ChildProcess start(String module, Class<?> main, String... arguments) throws IOException {
        String classPath = classPath(module) + File.pathSeparator + "target/test-classes";
        return database.closing(ChildProcess.java(classPath, main, arguments));
    }

    private static String classPath(String module) throws IOException {
        return Files.readString(Path.of("class-paths", module, "target/classpath"));
    }
}
