package dev.afterword.config.relay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.config.ConfigException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MistakesTest extends WithFile {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            concurency: 3                  | relay.yaml:4:5: queues.a.concurency: unknown setting; did you mean concurrency?
            Batch_Size: 3                  | did you mean batch-size?
            retry: {max-attempts: 3}       | relay.yaml:4:13: queues.a.retry.max-attempts: unknown setting; did you mean attempts?
            concurrency: 0                 | relay.yaml:4:5: queues.a.concurrency: concurrency must be from 1
            concurrency: 1.000             | queues.a.concurrency: expected a whole number
            concurrency: 9999999999        | queues.a.concurrency: expected a whole number
            concurrency:                   | queues.a.concurrency: this has no value
            concurrency: [1]               | expected a single value, but found a list
            timeout: 15                    | queues.a.timeout: '15' is not a duration
            timeout: ${MISSING}            | the environment variable MISSING is not set
            timeout: ${EMPTY}              | the environment variable EMPTY is empty
            timeout: ${N                   | write ${NAME}
            timeout: ${file:nowhere}       | nowhere does not exist
            rate: 10                       | queues.a.rate: this is not a rate
            rate: 0/s                      | queues.a.rate: The rate must be from 1
            retry: 5                       | queues.a.retry: expected settings such as attempts
            retry: {initial: 1h, max: 1s}  | queues.a.retry: max (1s) is shorter than initial (1h)
            retry: {max: ${N}}             | put a value with ${NAME} in quotes
            skip-dead-letters: maybe       | expected true or false
            webhook: {url: 'http://b'}     | relay.yaml:4:5: queues.a.webhook: this is set twice
            kafka: {servers: 'b:1'}        | relay.yaml:2:3: queues.a: a queue has one destination, but this has webhook and kafka
            """)
    void aMistakeInAQueueIsToldWithItsPlace(String line, String told) {
        assertThatThrownBy(() -> read("queues:\n  a:\n    webhook: {url: '${URL}'}\n    " + line + "\n"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(told);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                                          | the file is empty
            leese: 1s                                   | relay.yaml:1:1: leese: unknown setting; did you mean lease?
            lease: 1ms                                  | lease: lease must be at least 200ms
            memory: lots                                | memory: this is not a size
            schema: not.valid                           | schema: The schema name
            defaults: {concurrency: 0}                  | defaults.concurrency: concurrency must be
            rates: {printer: fast}                      | rates.printer: this is not a rate
            http: {port: 70000}                         | http.port:
            alerts: {max-lag: 1m}                       | alerts.webhook: this setting is required
            capture: {slot: afterword_a}                | capture.table: this setting is required
            queues: {'a.*': {kafka: {servers: 'b:1'}, topics: b}} | queues.a.*.topics:
            queues: [a]                                 | queues: expected names
            queues: {a: {}}                             | queues.a: name a destination
            queues: {a: {webhook: {}}}                  | queues.a.webhook.url: this setting is required
            queues: {' b': {kafka: {servers: 'b:1'}}}   | The queue name ' b' is not valid
            queues: {a: {kafka: {servers: 'b:1', properties: {acks: 1}}}} | queues.a.kafka.properties.acks:
            queues: {a: {webhook: {url: 'https://b', ca-file: relay.yaml}}} | is not a PEM file
            """)
    void aMistakeElsewhereIsToldWithItsPlace(String yaml, String told) {
        assertThatThrownBy(() -> read(yaml)).isInstanceOf(ConfigException.class).hasMessageContaining(told);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{url: '${URL}', secret: hunter2}",
                "{url: '${URL}', secret:hunter2}",
                "{url: '${URL}', secret: *hunter2}",
                "{url: '${URL}', secret: !hunter2 }",
                "{url: '${URL}', secret: !a!hunter2 }",
                "{url: '${URL}', secret: &hunter2 }",
                "{url: '${URL}', secret: \"hunter2}",
                "{url: '${URL}', secret: \"\\Uhunter2x\"}",
                "{url: '${URL}', secret: '${hunter2!}'}",
                "{url: '${URL}', timeout: '${SECRET}'}",
                "{url: '${URL}', proxy: 'http://a:hunter2 @b'}",
                "{url: '${URL}', headers: {A: \"hunter2\\nB: c\"}}",
                "{url: 'ftp://a:hunter2@b/hunter2'}",
                "http://a:hunter2@b"
            })
    void noErrorShowsASecret(String webhook) {
        assertThatThrownBy(() -> read("queues:\n  a:\n    webhook: " + webhook + "\n"))
                .isInstanceOf(ConfigException.class)
                .hasNoCause()
                .message()
                .contains("relay.yaml:")
                .doesNotContain("hunter2", SECRET);
    }

    @Test
    void whatIsNotYamlIsRefusedByItsCause() {
        assertThatThrownBy(() -> read("queues:\n\ta: {}"))
                .hasMessageContaining("relay.yaml:2:1")
                .hasMessageContaining("a tab");
        assertThatThrownBy(() -> read("lease:\u00a01s\nretention: 1d"))
                .hasMessageContaining("on line 1, a no-break space");
        assertThatThrownBy(() -> read("```yaml\nlease: 1s\n```")).hasMessageContaining("a Markdown fence");
        assertThatThrownBy(() -> read("lease: 1s\n---\nlease: 2s")).hasMessageContaining("a second document");
        assertThatThrownBy(() -> read("# caf\u00e9\nlease: 1s".getBytes(ISO_8859_1)))
                .hasMessageContaining("is not UTF-8");

        assertThatThrownBy(() -> read("defaults: &a {<<: *a}")).hasMessageContaining("inside its own anchor");
    }
}
