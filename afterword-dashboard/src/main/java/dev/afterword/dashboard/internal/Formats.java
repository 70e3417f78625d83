package dev.afterword.dashboard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CoderResult;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Turns numbers, times and payloads into the text that the pages show. The templates do the escaping. */
final class Formats {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final int PAYLOAD_CHARACTERS = 100_000;
    private static final int BINARY_BYTES = 1024;

    private Formats() {}

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    static String rate(long perMinute) {
        return perMinute < 60 ? perMinute + "/min" : number(Math.round(perMinute / 60.0)) + "/s";
    }

    static String bytes(long value) {
        return value < 10 << 10
                ? count(value, "byte")
                : value < 10 << 20 ? number(value >> 10) + " KiB" : number(value >> 20) + " MiB";
    }

    static String time(@Nullable Instant time) {
        return time == null ? "" : TIME.format(time);
    }

    /** The class that colours a lag. */
    static String tone(Duration lag) {
        return lag.toMinutes() >= 5 ? "bad" : lag.toSeconds() >= 30 ? "warn" : "";
    }

    /** The class that colours a count of things that went wrong. */
    static String tone(long troubles) {
        return troubles > 0 ? "bad" : "";
    }

    /** Decodes no more than it shows. */
    static String payload(byte[] bytes) {
        var text = CharBuffer.allocate(Math.min(bytes.length, PAYLOAD_CHARACTERS));
        CoderResult result = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes), text, true);
        String shown = text.flip().toString();
        if (result.isError() || shown.indexOf('\0') >= 0) {
            return hex(bytes);
        }
        return result.isOverflow() ? shown + "\n… (cut short here)" : shown;
    }

    private static String hex(byte[] bytes) {
        return "Not text. In hexadecimal:\n"
                + HexFormat.ofDelimiter(" ").formatHex(bytes, 0, Math.min(bytes.length, BINARY_BYTES))
                + (bytes.length > BINARY_BYTES ? " …" : "");
    }

    /** The path with these names and values added to its query. Null values are left out. */
    static String withQuery(String path, @Nullable Object... pairs) {
        var query = new StringJoiner("&", path + (path.contains("?") ? "&" : "?"), "").setEmptyValue(path);
        for (int i = 0; i < pairs.length; i += 2) {
            Object value = pairs[i + 1];
            if (value != null) {
                query.add(pairs[i] + "=" + URLEncoder.encode(value.toString(), UTF_8));
            }
        }
        return query.toString();
    }
}
