package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.Outcome;
import dev.afterword.testsupport.TestTls;
import java.net.URI;
import java.nio.file.Path;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Here the receiver plays the proxy. */
class ProxyTest extends WithReceiver {
    private static SSLContext tls;

    @BeforeAll
    static void makeCertificate(@TempDir Path folder) throws Exception {
        tls = TestTls.selfSigned(folder);
    }

    @ParameterizedTest
    @ValueSource(strings = {"127.0.0.1", "egress_proxy"})
    void aTunnelIsKeptOpenAndNeitherEndSeesTheOthersPassword(String proxyHost) throws Exception {
        try (var shop = new Receiver()) {
            receiver.answer((request, socket) -> {
                Receiver.write(socket, "HTTP/1.1 200 Connection established\r\n\r\n");
                shop.serve(tls.getSocketFactory().createSocket(socket, null, true));
            });
            String authority = URI.create(shop.url()).getAuthority();
            Webhook tunnelled = Webhook.to("https://me:ours@" + authority + "/a?b")
                    .tls(tls)
                    .proxy(URI.create(receiver.url().replace("127.0.0.1", "pat:theirs@" + proxyHost)));

            for (int i = 0; i < 20; i++) {
                assertThat(send(tunnelled)).isEqualTo(Outcome.delivered());
            }

            assertThat(receiver.requests).hasSizeLessThan(10);
            assertThat(receiver.last().line()).isEqualTo("CONNECT " + authority + " HTTP/1.1");
            assertThat(receiver.last().header("proxy-authorization")).isEqualTo(basic("pat:theirs"));
            assertThat(receiver.last().header("authorization")).isNull();
            assertThat(shop.last().line()).isEqualTo("POST /a?b HTTP/1.1");
            assertThat(shop.last().header("authorization")).isEqualTo(basic("me:ours"));
            assertThat(shop.requests).allMatch(request -> request.header("proxy-authorization") == null);
        }
    }

    @Test
    void anErrorPageDoesNotGiveAwayTheProxysPassword() throws Exception {
        webhook = Webhook.to("http://shop.invalid/a")
                .proxy(URI.create(receiver.url().replace("127.0.0.1", "pat:theirs@egress_proxy")));

        var failure = failureOn((request, socket) -> Receiver.reply(
                        403, request.header("proxy-authorization").getBytes(UTF_8))
                .answer(request, socket));

        assertThat(failure.error()).isEqualTo("HTTP 403: Basic ***");
        assertThat(receiver.last().header("host")).isEqualTo("shop.invalid");
    }

    @Test
    void aProxyGetsItsPasswordAndTheWholeUrl() throws Exception {
        URI proxy = URI.create(receiver.url().replace("//", "//pat:open%20sesame@"));

        assertThat(send(Webhook.to("http://print_shop.invalid:81/a?b").proxy(proxy)))
                .isEqualTo(Outcome.delivered());

        assertThat(receiver.last().line()).isEqualTo("POST http://print_shop.invalid:81/a?b HTTP/1.1");
        assertThat(receiver.last().header("host")).isEqualTo("print_shop.invalid:81");
        assertThat(receiver.last().header("proxy-authorization")).isEqualTo(basic("pat:open sesame"));
    }

    @Test
    void theJvmsProxySettingsApply() throws Exception {
        System.setProperty("http.proxyHost", "127.0.0.1");
        System.setProperty(
                "http.proxyPort", String.valueOf(URI.create(receiver.url()).getPort()));
        try {
            send(Webhook.to("http://shop.invalid:81/a"));
        } finally {
            System.clearProperty("http.proxyHost");
            System.clearProperty("http.proxyPort");
        }

        assertThat(receiver.last().line()).isEqualTo("POST http://shop.invalid:81/a HTTP/1.1");
    }

    @Test
    void aProxyThatRefusesThePasswordIsAnOutageForPlainHttpToo() throws Exception {
        receiver.answer(Receiver.status(407, "Proxy-Authenticate: Basic realm=\"x\""));
        Webhook plain = Webhook.to("http://shop.invalid/a").proxy(URI.create(receiver.url()));

        assertThat(((Outcome.Unreachable) send(plain)).error()).contains("through the proxy", "407");
    }

    @ParameterizedTest
    @CsvSource({
        "http,407,OPTIONS http://shop.invalid:81/",
        "http,503,OPTIONS http://shop.invalid:81/",
        "https,407,CONNECT shop.invalid:81",
        "https,502,CONNECT shop.invalid:81"
    })
    void aProbeFailsIfTheProxyDoesNotReachTheReceiver(String scheme, int status, String asked) {
        receiver.answer(Receiver.status(status));
        Webhook proxied = Webhook.to(scheme + "://shop.invalid:81/a?b").proxy(URI.create(receiver.url()));

        assertThatThrownBy(() -> open(proxied).probe("orders")).hasMessageContaining("the proxy answered " + status);
        assertThat(receiver.last().line()).isEqualTo(asked + " HTTP/1.1");
    }

    @Test
    void aProbeShakesHandsThroughTheTunnelAndSendsNoRequest() throws Exception {
        try (var shop = new Receiver()) {
            receiver.answer((request, socket) -> {
                Receiver.write(socket, "HTTP/1.1 200 Connection established\r\n\r\n");
                shop.serve(tls.getSocketFactory().createSocket(socket, null, true));
            });
            Webhook untrusting = Webhook.to(shop.url().replace("http", "https")).proxy(URI.create(receiver.url()));

            open(untrusting.tls(tls)).probe("orders");

            assertThatThrownBy(() -> open(untrusting).probe("orders")).hasMessageContaining("certification path");
            assertThat(shop.requests).isEmpty();
        }
    }

    @Test
    void aRefusedTunnelIsAnOutage() throws Exception {
        receiver.answer(Receiver.status(407, "Proxy-Authenticate: Basic realm=\"x\""));
        URI proxy = URI.create(receiver.url().replace("//", "//pat:wrong@"));

        Outcome outcome = send(Webhook.to("https://shop.invalid/a").proxy(proxy));

        assertThat(receiver.last().line()).isEqualTo("CONNECT shop.invalid:443 HTTP/1.1");
        assertThat(receiver.last().header("proxy-authorization")).isEqualTo(basic("pat:wrong"));
        assertThat(((Outcome.Unreachable) outcome).error()).contains("through the proxy", "407");
    }
}
