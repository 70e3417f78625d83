package dev.afterword.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.RateLimit;
import dev.afterword.RetryPolicy;
import dev.afterword.RouteOptions;
import dev.afterword.config.ConfigException;
import dev.afterword.config.Secret;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.webhook.WebhookConfig;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import tools.jackson.databind.json.JsonMapper;

class PropertiesTest {
    private static RelayConfig bind(String yaml, Map<String, Object> variables) throws IOException {
        var environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new SystemEnvironmentPropertySource("variables", variables));
        new YamlPropertySourceLoader()
                .load("yaml", new ByteArrayResource(yaml.getBytes(UTF_8)))
                .forEach(environment.getPropertySources()::addLast);
        return AfterwordProperties.of(environment).config();
    }

    private static WebhookConfig webhookOf(RelayConfig config, String queue) {
        return (WebhookConfig) config.queue(queue).destinations().get("webhook");
    }

    @Test
    void readsTheRelaysYamlAsItIsWritten() throws IOException {
        RelayConfig config = bind("""
                afterword:
                  lease: 1m30s
                  shutdownGrace: 5s
                  defaults: {concurrency: 7}
                  rates: {print.node: 10/s}
                  queues:
                    order.print:
                      webhook:
                        url: "${PRINT_URL}"
                        secret: [new, 1234]
                        headers: {X-Api-Key: key}
                        delivered-on: 409
                      retry: {attempts: 12, initial: 5s, max: 10h}
                      rate: print.node
                    partner.*:
                      webhook: {secret: "a,b", headers: {with.dots: value}}
                    order.retry: {concurrency: 2}
                    "[mail.webhook]": {timeout: 1s}
                    Tenant_1:eu: {batch-size: 3}
                """, Map.of("PRINT_URL", "http://127.0.0.1/print"));

        assertThat(config.lease()).hasSeconds(90);
        assertThat(config.shutdownGrace()).hasSeconds(5);
        assertThat(config.queues())
                .containsOnlyKeys("order.print", "partner.*", "order.retry", "mail.webhook", "Tenant_1:eu");
        var webhook = webhookOf(config, "order.print");
        assertThat(webhook.url().reveal()).isEqualTo("http://127.0.0.1/print");
        assertThat(webhook.secret()).containsExactly(Secret.of("new"), Secret.of("1234"));
        assertThat(webhook.headers()).isEqualTo(Map.of("X-Api-Key", Secret.of("key")));
        assertThat(webhook.deliveredOn()).containsExactly(409);
        assertThat(config.options("order.print"))
                .isEqualTo(RouteOptions.DEFAULT
                        .withRetry(new RetryPolicy(12, Duration.ofSeconds(5), Duration.ofHours(10)))
                        .withConcurrency(7)
                        .withRate(RateLimit.perSecond(10).sharedAs("print.node")));
        assertThat(webhookOf(config, "partner.*").secret()).containsExactly(Secret.of("a"), Secret.of("b"));
        assertThat(webhookOf(config, "partner.*").headers()).containsOnlyKeys("with.dots");
    }

    @Test
    void environmentVariablesOverrideTheFile() throws IOException {
        RelayConfig config = bind(
                "afterword: {lease: '${UNSET}', queues: {order.print: {concurrency: 1, batch-size: 5}}}",
                Map.of(
                        "AFTERWORD_LEASE", "9s",
                        "AFTERWORD_SHUTDOWN_GRACE", "3s",
                        "AFTERWORD_QUEUES_ORDER_PRINT_CONCURRENCY", "2",
                        "AFTERWORD_URL", "for the command line"));

        assertThat(config.lease()).hasSeconds(9);
        assertThat(config.shutdownGrace()).hasSeconds(3);
        assertThat(config.options("order.print"))
                .isEqualTo(RouteOptions.DEFAULT.withConcurrency(2).withBatchSize(5));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {leese: 1s}                                           | afterword.leese | lease
            {lease: 30}                                           | afterword.lease | 30
            {queues: {a.b: {webhook: {secrt: hunter2}}}}          | a.b.webhook.secrt | secret
            {queues: {a.b: {webhook: {headers: {Key: "${NO:}"}}}}} | headers[Key] | no value
            {queues: {a.b: {concurrency: many}}}                  | [a.b].concurrency | many
            {queues: {a.b: {webhook: {secret: "hunter2${UNSET}"}}}} | [a.b].webhook.secret | UNSET
            """)
    void aBadSettingIsNamedAndNoSecretIsShown(String yaml, String place, String hint) {
        assertThatThrownBy(() -> bind("afterword: " + yaml, Map.of()))
                .isInstanceOf(ConfigException.class)
                .hasNoCause()
                .hasMessageContainingAll(place, hint)
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void theIdeMetadataDescribesTheSettings() throws IOException {
        var descriptions = new HashMap<String, String>();
        for (var url : Collections.list(
                getClass().getClassLoader().getResources("META-INF/spring-configuration-metadata.json"))) {
            try (InputStream file = url.openStream()) {
                new JsonMapper()
                        .readTree(file)
                        .path("properties")
                        .forEach(property -> descriptions.put(
                                property.path("name").asString(),
                                property.path("description").asString("")));
            }
        }
        descriptions.keySet().removeIf(name -> !PropertyNames.isOurs(name));

        assertThat(descriptions.get("afterword.lease")).contains("30s by default");
        assertThat(descriptions.get("afterword.relay.enabled")).contains("producer only");
        assertThat(descriptions)
                .containsKeys(
                        "afterword.queues",
                        "afterword.defaults.retry.attempts",
                        "afterword.http.port",
                        "afterword.defaults.kafka.servers");
    }
}
