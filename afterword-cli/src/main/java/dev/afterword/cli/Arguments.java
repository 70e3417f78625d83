package dev.afterword.cli;

import dev.afterword.support.Durations;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the values of options. */
final class Arguments {
    private static final Pattern TIME = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?))? ?(Z|UTC|[+-]\\d\\d(?::?\\d\\d)?)?");

    private Arguments() {}

    static <T> ITypeConverter<T> reading(Function<String, T> reader) {
        return text -> {
            try {
                return reader.apply(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        };
    }

    /** A date or time, in the local zone unless it names an offset. */
    static Instant time(String text) {
        Matcher time = TIME.matcher(text.strip().toUpperCase(Locale.ROOT));
        if (!time.matches()) {
            throw new IllegalArgumentException("'" + text + "' is not a time; write one such as 2027-01-31,"
                    + " '2027-01-31 14:30' or 2027-01-31T14:30:00Z");
        }
        try {
            return LocalDateTime.parse(time.group(1) + "T" + Objects.requireNonNullElse(time.group(2), "00:00"))
                    .atZone(time.group(3) == null ? ZoneId.systemDefault() : ZoneId.of(time.group(3)))
                    .toInstant();
        } catch (DateTimeException e) {
            throw new IllegalArgumentException("'" + text + "' is no time in the calendar", e);
        }
    }

    /** A {@link #time}, or a duration before now. */
    static Instant pastTime(String text) {
        String clean = text.strip().toLowerCase(Locale.ROOT);
        if (clean.equals("now")) {
            return Instant.now();
        }
        return clean.matches("[\\d.]+ ?[a-z][a-z\\d. ]*")
                ? Instant.now().minus(Durations.parse(clean.replaceFirst(" ago$", "")))
                : time(text);
    }

    static final class Time implements ITypeConverter<Instant> {
        @Override
        public Instant convert(String text) throws Exception {
            return reading(Arguments::time).convert(text);
        }
    }

    static final class PastTime implements ITypeConverter<Instant> {
        @Override
        public Instant convert(String text) throws Exception {
            return reading(Arguments::pastTime).convert(text);
        }
    }
}
