package dev.afterword.config.relay;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.RateLimit;
import dev.afterword.RetryPolicy;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.config.Secret;
import dev.afterword.webhook.WebhookConfig;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConfigFileTest extends WithFile {
    private static final String USUAL = """
            lease: 45s
            retention: 7d
            shutdown-grace: 20s
            defaults: {concurrency: 32}
            http: {port: 8080, dashboard: false}
            alerts: {max-lag: 1m, max-dead: 0, webhook: {url: "${URL}"}}
            queues:
              order.print:
                webhook: {url: "${URL}", secret: "${SECRET}", timeout: 15s}
                retry: {attempts: 12, initial: 5s, max: 10h}    # a comment
                concurrency: 8
                rate: 10/s
              order.receipt:
                bullmq: {url: "redis://127.0.0.1:6379"}
              order.paid:
                kafka: {servers: "127.0.0.1:9092", topic: orders}
              partner.*:
                rabbitmq: {url: "amqp://127.0.0.1", exchange: orders}
            """;

    @Test
    void theUsualFileBecomesRoutes() throws IOException {
        RelayConfig config = read(USUAL);

        assertThat(config.lease()).isEqualTo(Duration.ofSeconds(45));
        assertThat(config.http()).isEqualTo(new HttpConfig(8080, null, null, false, null));
        assertThat(config.routes())
                .extracting(Route::name)
                .containsExactly("order.print", "order.receipt", "order.paid", "partner.*");
        assertThat(config.routes().get(0).options())
                .isEqualTo(RouteOptions.DEFAULT
                        .withRetry(new RetryPolicy(12, Duration.ofSeconds(5), Duration.ofHours(10)))
                        .withConcurrency(8)
                        .withRate(RateLimit.perSecond(10)));
        assertThat(config.options("order.paid").concurrency()).isEqualTo(32);
        assertThat(config.destination("order.paid").orElseThrow()).hasToString("Kafka at 127.0.0.1:9092, topic orders");
        assertThat(config.toString()).doesNotContain(SECRET, "/hook");
    }

    @Test
    void howTheFileWasSavedMakesNoDifference() throws IOException {
        RelayConfig clean = read(USUAL);

        assertThat(read("\ufeff" + USUAL.replace("\n", "\r\n"))).isEqualTo(clean);
        assertThat(read(USUAL.getBytes(UTF_16))).isEqualTo(clean);
        assertThat(read("---\n" + USUAL.replace("\n", "  \n\n"))).isEqualTo(clean);
        assertThat(read(USUAL.replace("45s", "'45 Seconds'").replace("false", "No")))
                .isEqualTo(clean);
    }

    private static WebhookConfig webhookOf(QueueConfig queue) {
        return (WebhookConfig) queue.destinations().get("webhook");
    }

    @Test
    void withoutSecretsTheRestIsStillChecked() throws IOException {
        Path file = Files.writeString(folder.resolve("relay.yaml"), USUAL);

        ConfigFile read = ConfigFile.readWithoutSecrets(file, Map.of());

        assertThat(read.unchecked())
                .containsExactly(
                        "alerts.webhook.url: the environment variable URL is not set",
                        "queues.order.print.webhook.url: the environment variable URL is not set");
        assertThatThrownBy(() -> ConfigFile.read(file, Map.of())).hasMessageContaining("URL is not set");
        Files.writeString(file, USUAL.replace("concurrency: 8", "concurrency: 0"));
        assertThatThrownBy(() -> ConfigFile.readWithoutSecrets(file, Map.of()))
                .hasMessageContaining("concurrency must be");
    }

    @Test
    void jsonIsReadToo() throws IOException {
        assertThat(
                        read(
                                "{\n\t\"queues\": {\n\t\t\"a\":{\"webhook\":{\"url\":\"http:\\/\\/127.0.0.1:9\\/hook\"}}\n\t}\n}"))
                .isEqualTo(read("queues: {a: {webhook: {url: '${URL}'}}}"));
    }

    @Test
    void defaultsAreInheritedSettingBySettingAndOnlyByTheirKindOfDestination() throws IOException {
        RelayConfig config = read("""
                defaults:
                  webhook: {url: "${URL}", secret: "${SECRET}", headers: {A: a, B: b}}
                  retry: {attempts: 3, initial: 1s}
                queues:
                  plain:
                  own:
                    webhook: {url: "http://127.0.0.1:10", headers: {B: mine}}
                    retry: {attempts: 5}
                  broker:
                    kafka: {servers: ["127.0.0.1:1", "127.0.0.1:2"]}
                """);

        assertThat(config.queue("plain")).isEqualTo(config.defaults());
        assertThat(webhookOf(config.queue("own")).secret()).containsExactly(Secret.of(SECRET));
        assertThat(webhookOf(config.queue("own")).headers())
                .isEqualTo(Map.of("A", Secret.of("a"), "B", Secret.of("mine")));
        assertThat(config.options("own").retry())
                .isEqualTo(new RetryPolicy(5, Duration.ofSeconds(1), Duration.ofHours(10)));
        assertThat(config.destination("broker").orElseThrow()).hasToString("Kafka at 127.0.0.1:1,127.0.0.1:2");
    }

    @Test
    void anchorsAndMergesWork() throws IOException {
        RelayConfig config = read("""
                queues:
                  a: &usual {webhook: {url: "${URL}"}, concurrency: 2}
                  b: {<<: *usual, concurrency: 3}
                """);

        assertThat(webhookOf(config.queue("b"))).isEqualTo(webhookOf(config.queue("a")));
        assertThat(config.queue("b").concurrency()).isEqualTo(3);
    }

    @Test
    void queuesShareANamedRate() throws IOException {
        RelayConfig config = read("""
                rates: {printer: 600 per Minute}
                defaults: {webhook: {url: "${URL}"}}
                queues: {a: {rate: printer}, b: {rate: printer}, c: {rate: 5/10s, retry: {max: 1s}}}
                """);

        assertThat(config.options("a").rate())
                .isEqualTo(config.options("b").rate())
                .isEqualTo(new RateLimit(600, Duration.ofMinutes(1), "printer"));
        assertThat(config.options("c").rate()).isEqualTo(RateLimit.of(5, Duration.ofSeconds(10)));
        assertThat(config.options("c").retry().initial()).isEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void placeholdersAreFilledOnceAndTextStaysText() throws IOException {
        Path secret = Files.writeString(folder.resolve("secret.txt"), "\ufeff" + SECRET + "\r\n");
        Path file = Files.writeString(folder.resolve("relay.yaml"), """
                queues:
                  007:
                    concurrency: ${N}
                    webhook:
                      url: ${MISSING:-http://127.0.0.1:9/fallback}
                      secret: ${file:secret.txt}
                      headers: {A: "${TRICKY}", B: "$${N}", C: 1.10, D: no}
                """);

        ConfigFile read = ConfigFile.read(file, ENVIRONMENT);

        QueueConfig queue = read.config().queue("007");
        assertThat(queue.concurrency()).isEqualTo(7);
        assertThat(webhookOf(queue).url().reveal()).isEqualTo("http://127.0.0.1:9/fallback");
        assertThat(webhookOf(queue).secret()).containsExactly(Secret.of(SECRET));
        assertThat(webhookOf(queue).headers().values())
                .extracting(Secret::reveal)
                .containsExactly(ENVIRONMENT.get("TRICKY"), "${N}", "1.10", "no");
        assertThat(read.sources()).containsExactlyInAnyOrder(file, secret);
    }

    @Test
    void aMissingModuleIsNamedAndDoesNotDisturbTheOthers() throws Exception {
        Path kafka = Files.writeString(folder.resolve("kafka.yaml"), USUAL);
        Path webhook = Files.writeString(folder.resolve("webhook.yaml"), "queues: {a: {webhook: {url: '${URL}'}}}");
        var path = new ArrayList<URL>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            if (!entry.contains("afterword-kafka")) {
                path.add(Path.of(entry).toUri().toURL());
            }
        }

        try (var loader = new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            var read = loader.loadClass(ConfigFile.class.getName()).getMethod("read", Path.class, Map.class);
            assertThat(read.invoke(null, webhook, ENVIRONMENT)).isNotNull();
            assertThatThrownBy(() -> read.invoke(null, kafka, ENVIRONMENT))
                    .cause()
                    .hasMessageContaining("queues.order.paid.kafka: unknown setting")
                    .hasMessageContaining("dev.afterword:afterword-kafka");
        }
    }
}
