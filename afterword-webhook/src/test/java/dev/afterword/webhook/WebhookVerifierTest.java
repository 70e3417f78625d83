package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WebhookVerifierTest {
    private static final String SECRET = WebhookSecret.generate();
    private static final long NOW = 1_800_000_000;
    private static final String BODY = "{\"name\": \"Zoë\"}";

    private final WebhookVerifier verifier = WebhookVerifier.of(WebhookSecret.generate(), SECRET + "\r\n")
            .clock(Clock.fixed(Instant.ofEpochSecond(NOW), ZoneOffset.UTC));

    @ParameterizedTest
    @ValueSource(longs = {-300, 0, 300})
    void acceptsWhatTheOfficialLibrarySignsAmongOtherSignatures(long offset) throws Exception {
        var headers = signed(NOW + offset);
        headers.compute("webhook-signature", (name, own) -> "v1a,AAAA junk  " + own);

        assertThat(verifier.verify(headers::get, BODY.getBytes(UTF_8))).isEqualTo("msg_1");
    }

    @ParameterizedTest
    @CsvSource({"-301,301s in the past", "301,301s in the future"})
    void refusesATimeOutsideTheTolerance(long offset, String cause) throws Exception {
        var headers = signed(NOW + offset);

        assertRefused(headers, BODY, cause);
        assertThat(verifier.tolerance(Duration.ofHours(1)).verify(headers::get, BODY.getBytes(UTF_8)))
                .isEqualTo("msg_1");
    }

    @ParameterizedTest
    @CsvSource({
        "webhook-id,msg_2,No signature matches",
        "webhook-id,,webhook-id is missing",
        "webhook-timestamp,1800000001,No signature matches",
        "webhook-timestamp,99999999999999999999,not a number",
        "webhook-signature,'v1,',No signature matches",
        "webhook-signature,'',webhook-signature is missing"
    })
    void refusesAChangedHeader(String name, String value, String cause) throws Exception {
        var headers = signed(NOW);
        headers.put(name, value);
        assertRefused(headers, BODY, cause);
    }

    @Test
    void refusesAChangedBody() throws Exception {
        assertRefused(signed(NOW), BODY.replace(" ", ""), "No signature matches");
    }

    private static Map<String, String> signed(long time) throws Exception {
        return new HashMap<>(Map.of(
                "webhook-id", "msg_1",
                "webhook-timestamp", Long.toString(time),
                "webhook-signature", new com.standardwebhooks.Webhook(SECRET).sign("msg_1", time, BODY)));
    }

    private void assertRefused(Map<String, String> headers, String body, String cause) {
        assertThatThrownBy(() -> verifier.verify(headers::get, body.getBytes(UTF_8)))
                .isInstanceOf(InvalidWebhookException.class)
                .hasMessageContaining(cause);
    }
}
