package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.security.MessageDigest;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks a Standard Webhooks signature on the receiving side. Immutable and thread-safe. */
public final class WebhookVerifier {
    private static final Pattern SECONDS = Pattern.compile("\\d{1,15}");
    private static final int LONGEST_HEADER = 4096;

    private final List<WebhookSecret> secrets;
    private final Duration tolerance;
    private final Clock clock;

    private WebhookVerifier(List<WebhookSecret> secrets, Duration tolerance, Clock clock) {
        this.secrets = secrets;
        this.tolerance = tolerance;
        this.clock = clock;
    }

    /** Accepts a signature by any of these secrets. */
    public static WebhookVerifier of(String... secrets) {
        return new WebhookVerifier(WebhookSecret.parseAll(secrets), Duration.ofMinutes(5), Clock.systemUTC());
    }

    /** How far the request's time may be from this machine's, either way; 5 minutes by default. */
    public WebhookVerifier tolerance(Duration value) {
        if (requireNonNull(value, "The tolerance is null").toSeconds() < 1) {
            throw new IllegalArgumentException("The tolerance must be at least 1s");
        }
        return new WebhookVerifier(secrets, value, clock);
    }

    public WebhookVerifier clock(Clock value) {
        return new WebhookVerifier(secrets, tolerance, requireNonNull(value, "The clock is null"));
    }

    /**
     * Checks a request and returns its {@code webhook-id}, which is what to give the inbox.
     *
     * @param headers gives the value of a header by its lower-case name, or null, as {@code request::getHeader} does
     * @param body the bytes as they arrived; JSON that was parsed and written again does not verify
     * @throws InvalidWebhookException if it is unsigned, altered, too old or signed with another secret
     */
    public String verify(Function<String, @Nullable String> headers, byte[] body) {
        requireNonNull(body, "The body is null");
        String id = header(headers, HeaderRules.ID);
        String timestamp = header(headers, HeaderRules.TIMESTAMP);
        String[] offered = header(headers, HeaderRules.SIGNATURE).split(" ", -1);
        checkTime(timestamp);
        for (WebhookSecret secret : secrets) {
            byte[] expected = secret.sign(id, timestamp, body).getBytes(UTF_8);
            for (String signature : offered) {
                if (MessageDigest.isEqual(expected, signature.getBytes(UTF_8))) {
                    return id;
                }
            }
        }
        throw new InvalidWebhookException("No signature matches: the secret differs, or the body was changed");
    }

    private void checkTime(String timestamp) {
        if (!SECONDS.matcher(timestamp).matches()) {
            throw new InvalidWebhookException("The header webhook-timestamp is not a number of seconds");
        }
        long age = clock.instant().getEpochSecond() - Long.parseLong(timestamp);
        if (Math.abs(age) > tolerance.toSeconds()) {
            throw new InvalidWebhookException("The webhook's time is " + Math.abs(age) + "s in the "
                    + (age > 0 ? "past" : "future") + ", and the tolerance is " + tolerance.toSeconds() + "s");
        }
    }

    private static String header(Function<String, @Nullable String> headers, String name) {
        String value = headers.apply(name);
        if (value == null || value.isBlank()) {
            throw new InvalidWebhookException("The header " + name + " is missing");
        }
        if (value.length() > LONGEST_HEADER) {
            throw new InvalidWebhookException("The header " + name + " is longer than " + LONGEST_HEADER);
        }
        return value.strip();
    }
}
