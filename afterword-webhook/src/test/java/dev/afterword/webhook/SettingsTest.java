package dev.afterword.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.afterword.destination.Sender;
import dev.afterword.testsupport.Typos;
import java.time.Duration;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    private final Webhook webhook = Webhook.to("https://me:hidden@shop.invalid/hidden?hidden");

    @ParameterizedTest
    @CsvSource({
        "shop.invalid/hidden,must start with http:// or https://",
        "ftp://shop.invalid/hidden,must start with",
        "'',must start with",
        "https:///hidden,no valid host",
        "https://me:hidden/x@shop.invalid,percent-encode",
        "https://me:12/hidden@shop.invalid,has an @ after its host",
        "https://me:x@hidden?y@shop.invalid,has an @ after its host",
        "https://bücher.invalid/hidden,write the host in ASCII",
        "https://shop.invalid:99999/hidden,port outside",
        "https://shop.invalid/hidden path,Illegal character in path"
    })
    void aBadUrlIsRefusedAndNotRepeated(String url, String cause) {
        assertRefused(() -> Webhook.to(url), cause);
    }

    @Test
    void badSettingsAreRefusedAtOnceAndNotRepeated() {
        assertRefused(() -> webhook.signedWith("my hidden words"), "base64");
        assertRefused(() -> webhook.signedWith("whsec_hidden00"), "at least 16");
        assertRefused(webhook::signedWith, "1 to 10 secrets");
        assertRefused(() -> webhook.header("X-Key", "hidden\r\nHost: x"), "line break");
        assertRefused(() -> webhook.header("X-Key: hidden", ""), "no colon");
        assertRefused(() -> webhook.header("Webhook-Signature", "hidden"), "cannot be set");
        assertRefused(() -> webhook.idempotencyHeader("Content-Length"), "cannot be set");
        assertRefused(() -> webhook.basicAuth("me:hidden", ""), "colon");
        assertRefused(() -> webhook.deliveredOn(4090), "200 to 599");
        assertRefused(() -> webhook.timeout(Duration.ZERO), "at least 1ms");
        assertRefused(() -> webhook.cloudEvents("my shop"), "URI reference");
    }

    @Test
    void aMistypedUrlOpensOrIsRefusedWithoutItsPassword() {
        Sender keepsTheClient = webhook.open();
        try (keepsTheClient) {
            for (String url : Typos.in(5000, "https://me:hidden@shop.invalid:8443/a?b=c", "http://me:hidden@[::1]/")) {
                Throwable refusal = catchThrowable(() -> Webhook.to(url).open().close());
                if (refusal != null) {
                    assertThat(refusal)
                            .as(url)
                            .isInstanceOf(IllegalArgumentException.class)
                            .hasMessageMatching("The (webhook URL|user of basic auth) .*")
                            .hasMessageNotContaining("hidden")
                            .hasNoCause();
                }
            }
        }
    }

    @Test
    void itShowsOnlyItsOrigin() {
        assertThat(webhook.signedWith(WebhookSecret.generate())).hasToString("webhook to https://shop.invalid:443");
    }

    private static void assertRefused(ThrowingCallable setting, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(setting)
                .withMessageContaining(cause)
                .withMessageNotContaining("hidden")
                .withNoCause();
    }
}
