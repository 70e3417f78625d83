package dev.afterword.webhook;

import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpDateTime;
import org.jspecify.annotations.Nullable;

/** Reads the Retry-After header: whole seconds, or a date in one of HTTP's three forms. */
final class RetryAfter {
    private static final Pattern SECONDS = Pattern.compile("\\d{1,100}");
    private static final BigInteger MOST_SECONDS = BigInteger.valueOf(Integer.MAX_VALUE);

    private RetryAfter() {}

    /** Null if it asks for no wait or makes no sense. The backoff then applies, so attempts are not burnt at once. */
    static @Nullable Duration parse(@Nullable String header, Instant now) {
        if (header == null) {
            return null;
        }
        String value = header.strip();
        long millis = SECONDS.matcher(value).matches()
                ? 1000 * new BigInteger(value).min(MOST_SECONDS).longValue()
                : HttpDateTime.parseToEpoch(value) - now.toEpochMilli();
        return millis > 0 ? Duration.ofMillis(millis) : null;
    }
}
