package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.webhook.WebhookVerifier;
import java.util.Base64;
import org.junit.jupiter.api.Test;

/** The life of an endpoint from the command line, beside a running relay. */
class EndpointTest extends WithCli {
    private static final String YAML = "endpoints: {key: '%s', allow: [%s]}";
    private static final String KEY = Base64.getEncoder().encodeToString(new byte[32]);

    private Run endpoint(String line) {
        return cli(("endpoint " + line + " --config " + folder.resolve("relay.yaml")).split(" "));
    }

    @Test
    void itIsAddedServedChangedAndRemoved() throws Exception {
        Receiver receiver = receiver();
        String add = "add shop --tenant acme --to " + receiver.url() + "/hidden --topic order.* --header X-Shop=main";
        config(YAML, KEY, "");
        assertThat(endpoint(add).err()).contains("not a public address");
        relay(YAML, KEY, "127.0.0.0/8");

        String secret = endpoint(add).ok().out().strip();
        database.execute("select afterword.publish('order.paid', '\"first\"', tenant => 'acme')");
        var request = receiver.awaitRequest("first");
        WebhookVerifier.of(secret)
                .verify(request.headers()::getFirst, request.body().getBytes(UTF_8));
        assertThat(request.headers().getFirst("X-Shop")).isEqualTo("main");
        assertThat(endpoint("test shop").ok().out()).startsWith("HTTP 20");
        await().untilAsserted(() -> assertThat(endpoint("log shop").ok().out()).contains("order.paid"));

        endpoint("update shop --topic user.* --rate 100/s").ok();
        assertThat(endpoint("rotate shop").ok().out()).startsWith("whsec_").doesNotContain(secret);
        endpoint("disable shop").ok();
        assertThat(endpoint("list").ok().out()).contains("user.*", "disabled").doesNotContain("hidden");
        database.execute("select afterword.publish('user.joined', '\"missed\"', tenant => 'acme')");
        endpoint("enable shop --since 1h").ok();
        receiver.awaitRequest("missed");

        endpoint("remove shop").ok();
        assertThat(endpoint("list --json").ok().json().path("endpoints")).isEmpty();
        assertThat(endpoint("test shop").exit()).isEqualTo(2);
    }
}
