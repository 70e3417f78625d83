package dev.afterword.bullmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.afterword.testsupport.Typos;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    private final BullMq bull = BullMq.at("redis://127.0.0.1");

    @Test
    void refusesBadSettingsAtOnce() {
        assertThatThrownBy(() -> bull.attempts(0)).hasMessageContaining("attempts must be from 1");
        assertThatThrownBy(() -> bull.keepCompleted(Duration.ZERO)).hasMessageContaining("from 1s");
        assertThatThrownBy(() -> bull.queue("a:b")).hasMessageContaining("no colon");
        assertThatThrownBy(() -> bull.prefix(" ")).hasMessageContaining("The prefix");
        assertThatThrownBy(() -> bull.trusting(Path.of("ca.pem"))).hasMessageContaining("asks for no TLS");
        assertThatThrownBy(() -> BullMq.at("rediss://localhost").trusting(Path.of("pom.xml")))
                .hasMessageContaining("No certificate can be read from pom.xml");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "http://:secret@localhost",
                "redis://:secret#x@localhost",
                "redis://:secret x@localhost",
                "redis://:secret@localhost/db",
                "redis-sentinel://secret@localhost:26379",
                "redis://:secret@localhost:port"
            })
    void aBadUrlIsRefusedWithoutShowingIt(String url) {
        assertThatThrownBy(() -> BullMq.at(url))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("The Redis URL")
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @Test
    void aUrlMayBeTypedLooselyAndNeverShowsItsPassword() {
        assertThat(BullMq.at(" REDIS://app:secret@my_redis:6380/2\r\n"))
                .hasToString("BullMQ on redis://my_redis:6380/2");
    }

    @Test
    void aMistypedUrlIsReadOrRefusedWithoutItsPassword() {
        var urls = Typos.in(
                20_000,
                "rediss://app:secret@one:6380/2",
                "redis://:secret@[::1],two",
                "redis-sentinel://:secret@one:1,two:2/3#main");

        for (String url : urls) {
            Throwable refusal = catchThrowable(() -> Server.at(url).uris());
            if (refusal != null) {
                assertThat(refusal)
                        .as(url)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageStartingWith("The Redis URL")
                        .hasMessageNotContaining("secret")
                        .hasNoCause();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"redis://%s@one:1/2", "redis-sentinel://%s@one:1,two:2#main"})
    void aPasswordThatWasNotEncodedNeverPassesForAnotherPart(String form) {
        for (String password : Typos.in(10_000, "12secret", "1,2", "a@b")) {
            try {
                assertThat(Address.parse(form.formatted("app:" + password)))
                        .as(password)
                        .hasToString(form.replace("%s@", ""));
            } catch (IllegalArgumentException refusal) {
                assertThat(refusal).hasMessageStartingWith("The Redis URL").hasMessageNotContaining("secret");
            }
        }
    }

    @Test
    void eachLimitIsAllowedAndTheNextValueIsNot() {
        bull.attempts(1_000_000).queue("q".repeat(500)).workers().concurrency(10_000);

        assertThatThrownBy(() -> bull.attempts(1_000_001)).hasMessageContaining("to 1000000");
        assertThatThrownBy(() -> bull.queue("q".repeat(501))).hasMessageContaining("1 to 500 characters");
        assertThatThrownBy(() -> bull.workers().concurrency(10_001)).hasMessageContaining("to 10000");
    }
}
