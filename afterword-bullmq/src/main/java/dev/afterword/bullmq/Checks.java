package dev.afterword.bullmq;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.regex.Pattern;

/** Refuses bad settings, and makes outside text fit for a log. */
final class Checks {
    private static final Duration LONGEST = Duration.ofDays(36_525);
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}]");
    private static final int NAME_CHARACTERS = 500;
    private static final int LINE_CHARACTERS = 1000;

    private Checks() {}

    static String text(String what, String value) {
        requireNonNull(value, () -> what + " is null");
        if (value.isBlank()
                || value.length() > NAME_CHARACTERS
                || CONTROL.matcher(value).find()) {
            throw new IllegalArgumentException(
                    what + " must be 1 to " + NAME_CHARACTERS + " characters, none of them a control character");
        }
        return value;
    }

    static int count(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(what + " must be from " + least + " to " + most + ", but is " + value);
        }
        return value;
    }

    static Duration span(String what, Duration value, Duration least) {
        requireNonNull(value, () -> what + " is null");
        if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(what + " must be from " + Durations.format(least) + " to 100 years");
        }
        return value;
    }

    /** A wait that a job asks for, in the range that a score can hold. */
    static long boundedMillis(double millis) {
        return Math.round(Math.max(0, Math.min(millis, (double) LONGEST.toMillis())));
    }

    static String line(String text) {
        String cut = text.length() > LINE_CHARACTERS ? text.substring(0, LINE_CHARACTERS) + "…" : text;
        return CONTROL.matcher(cut).replaceAll(" ");
    }
}
