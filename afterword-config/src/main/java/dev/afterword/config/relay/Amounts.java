package dev.afterword.config.relay;

import dev.afterword.RateLimit;
import dev.afterword.support.Durations;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses rates and sizes as people write them, such as {@code 10/s} and {@code 64MiB}. */
final class Amounts {
    private static final Pattern RATE =
            Pattern.compile("(\\d{1,9})\\s*(?:/|per\\s)\\s*(\\S.*)", Pattern.CASE_INSENSITIVE);
    private static final Pattern SIZE = Pattern.compile("(\\d{1,9})\\s*([kmg])(?:i?b|i)?", Pattern.CASE_INSENSITIVE);

    private Amounts() {}

    /** Reads {@code 10/s}, {@code 600/min} or {@code 5/10s}. */
    static RateLimit rate(String text) {
        Matcher rate = RATE.matcher(text.strip());
        if (!rate.matches()) {
            throw new IllegalArgumentException("this is not a rate; write one such as 10/s, 600/min or 5/10s");
        }
        String period = rate.group(2);
        return RateLimit.of(
                Integer.parseInt(rate.group(1)),
                Durations.parse(Character.isDigit(period.charAt(0)) ? period : "1" + period));
    }

    /** Reads {@code 64MiB} or {@code 64MB}, both as powers of 1024. */
    static long bytes(String text) {
        Matcher size = SIZE.matcher(text.strip());
        if (!size.matches()) {
            throw new IllegalArgumentException("this is not a size; write one such as 64MiB");
        }
        int power = "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
        return Long.parseLong(size.group(1)) << (10 * power);
    }
}
