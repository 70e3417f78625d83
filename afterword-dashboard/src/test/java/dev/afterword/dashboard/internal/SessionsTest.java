package dev.afterword.dashboard.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;

class SessionsTest {
    private static Sessions at(String token, Duration sinceSignIn) {
        return new Sessions(token, Clock.fixed(Instant.EPOCH.plus(sinceSignIn), ZoneOffset.UTC));
    }

    @Test
    void aSessionEndsAfterItsLifetimeOrWithItsToken() {
        String cookie = at("one", Duration.ZERO).newCookie("Ada: Ł");

        assertThat(at("one", Sessions.LIFETIME.minusSeconds(1)).read(cookie))
                .map(Sessions.Session::operator)
                .hasValue("Ada: Ł");
        assertThat(at("one", Sessions.LIFETIME).read(cookie)).isEmpty();
        assertThat(at("two", Duration.ZERO).read(cookie)).isEmpty();
        assertThat(at("one", Sessions.LIFETIME).read(cookie.replace(":43200:", ":99999:")))
                .isEmpty();
    }
}
