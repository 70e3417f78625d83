package dev.afterword.support;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Durations as people write them: {@code 200ms}, {@code 30s}, {@code 1h30m}, {@code 7d}. */
public final class Durations {
    private static final Pattern PART = Pattern.compile("\\G\\s*(\\d{1,12}(?:\\.\\d{1,9})?)\\s*([a-z]+)\\s*");

    private Durations() {}

    /** Reads a duration in any letter case, with units short or spelled out. */
    public static Duration parse(String text) {
        String clean = text.strip().toLowerCase(Locale.ROOT);
        if (clean.equals("0")) {
            return Duration.ZERO;
        }
        BigDecimal millis = BigDecimal.ZERO;
        int end = 0;
        for (Matcher part = PART.matcher(clean); part.find(); end = part.end()) {
            Unit unit = Unit.named(part.group(2)).orElseThrow(() -> notADuration(text));
            millis = millis.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit.millis)));
        }
        if (end == 0 || end < clean.length()) {
            throw notADuration(text);
        }
        if (millis.compareTo(BigDecimal.valueOf(Limits.LONGEST.toMillis())) > 0) {
            throw new IllegalArgumentException(Texts.quote(text) + " is longer than the limit of 100 years");
        }
        return Duration.ofMillis(millis.longValue());
    }

    /** Writes the two largest units, such as {@code 2h5m}. */
    public static String format(Duration duration) {
        long millis = duration.toMillis();
        Unit[] units = {Unit.DAY, Unit.HOUR, Unit.MINUTE, Unit.SECOND};
        for (int i = 0; i + 1 < units.length; i++) {
            if (millis >= units[i].millis) {
                long rest = millis % units[i].millis / units[i + 1].millis;
                return units[i].write(millis / units[i].millis) + (rest == 0 ? "" : units[i + 1].write(rest));
            }
        }
        return millis == 0 || millis >= Unit.SECOND.millis
                ? BigDecimal.valueOf(millis / 100, 1).stripTrailingZeros().toPlainString() + "s"
                : Unit.MILLISECOND.write(millis);
    }

    private static IllegalArgumentException notADuration(String text) {
        return new IllegalArgumentException(
                Texts.quote(text) + " is not a duration; write a number and a unit, such as 200ms, 30s, 5m, 12h or 7d");
    }

    private enum Unit {
        WEEK(604_800_000, "w", "weeks?"),
        DAY(86_400_000, "d", "days?"),
        HOUR(3_600_000, "h", "hrs?|hours?"),
        MINUTE(60_000, "m", "mins?|minutes?"),
        SECOND(1000, "s", "secs?|seconds?"),
        MILLISECOND(1, "ms", "millis|milliseconds?");

        private final long millis;
        private final String symbol;
        private final String spellings;

        Unit(long millis, String symbol, String spellings) {
            this.millis = millis;
            this.symbol = symbol;
            this.spellings = spellings;
        }

        static Optional<Unit> named(String name) {
            return Stream.of(values())
                    .filter(unit -> name.equals(unit.symbol) || name.matches(unit.spellings))
                    .findFirst();
        }

        String write(long count) {
            return count + symbol;
        }
    }
}
