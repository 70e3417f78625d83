package dev.afterword.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What Afterword accepts. Java checks before any SQL runs, so that a refusal leaves the caller's transaction usable;
 * {@code message_problem} in the schema holds SQL callers to the same limits.
 */
public final class Limits {
    public static final int PAYLOAD_BYTES = 8 << 20;
    public static final int BATCH_MESSAGES = 100_000;
    public static final int BATCH_BYTES = 256 << 20;
    public static final int ERROR_CHARACTERS = 1000;
    public static final Duration LONGEST = Duration.ofDays(36_525);

    private static final int NAME_CHARACTERS = 200;
    private static final int KEY_CHARACTERS = 500;
    private static final int HEADERS = 100;
    private static final int HEADER_BYTES = 32 << 10;
    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]{1," + NAME_CHARACTERS + "}");
    private static final Pattern LIST_COMMA = Pattern.compile(", ?\\w");
    private static final String LOG_NAME_RULE =
            " is not valid: use 1 to " + NAME_CHARACTERS + " letters, digits and . _ - : / @ { } $ + ,";
    private static final Pattern CONTENT_TYPE = Pattern.compile("[!-~]+/[ -~]+");
    // The name is written into identifiers, string literals and format strings, so it may hold no quote or escape.
    private static final Pattern SCHEMA_NAME = Pattern.compile("[\\p{L}\\p{N}_]([\\p{L}\\p{N}_ -]*[\\p{L}\\p{N}_])?");
    private static final int SCHEMA_BYTES = 63;

    private Limits() {}

    public static void checkQueue(String name) {
        checkRoute(name);
        if (name.indexOf('*') >= 0) {
            throw new IllegalArgumentException(
                    "The queue name " + Texts.quote(name) + " is a pattern; only a route may use *");
        }
    }

    public static void checkRoute(String name) {
        requireNonNull(name, "The queue name is null");
        if (!isName(name, c -> !Character.isISOControl(c) && Character.getType(c) != Character.SURROGATE)
                || name.startsWith(" ")
                || name.endsWith(" ")) {
            throw new IllegalArgumentException("The queue name " + Texts.quote(name) + " is not valid: use 1 to "
                    + NAME_CHARACTERS + " characters, with no control character and no space at either end");
        }
    }

    /** Afterword's own tables take fewer names than a table of the user's, whose names exist already. */
    public static void checkInLog(String name) {
        if (!isNameInLog(name)) {
            throw new IllegalArgumentException("The queue name " + Texts.quote(name) + LOG_NAME_RULE);
        }
    }

    public static void checkTopicPattern(String pattern) {
        if (!isNameInLog(requireNonNull(pattern, "The topic is null").replace('*', '_'))) {
            throw new IllegalArgumentException(
                    "The topic or pattern " + Texts.quote(pattern) + LOG_NAME_RULE + ", and * for any text");
        }
    }

    public static void checkTenant(@Nullable String tenant) {
        if (tenant != null) {
            checkBetween("The length of the tenant", tenant.codePointCount(0, tenant.length()), 1, NAME_CHARACTERS);
            checkKey("tenant", tenant);
        }
    }

    // The names of classes must fit, such as .NET's "Shop.Orders+Paid, Shop", so a comma may bring a space with it.
    private static boolean isNameInLog(String name) {
        return isName(
                name.indexOf(',') < 0
                        ? name
                        : LIST_COMMA
                                .matcher(name)
                                .replaceAll(m -> "_".repeat(m.group().length())),
                c -> c < 128 && (Character.isLetterOrDigit(c) || "._-:/@{}$+".indexOf(c) >= 0));
    }

    // Not a regular expression, as it runs for every message.
    private static boolean isName(String name, IntPredicate allowed) {
        int count = 0;
        for (int at = 0; at < name.length(); at = name.offsetByCodePoints(at, 1)) {
            if (++count > NAME_CHARACTERS || !allowed.test(name.codePointAt(at))) {
                return false;
            }
        }
        return count > 0;
    }

    public static void checkSchema(String name) {
        if (name.getBytes(UTF_8).length > SCHEMA_BYTES
                || !SCHEMA_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException("The schema name " + Texts.quote(name)
                    + " is not valid: use up to 63 bytes of letters, digits and _, with any - or space between them");
        }
    }

    public static void checkKey(String what, @Nullable String key) {
        if (key == null) {
            return;
        }
        checkBetween("The length of the " + what, key.codePointCount(0, key.length()), 1, KEY_CHARACTERS);
        if (!Texts.storable(key)) {
            throw new IllegalArgumentException("The " + what + " holds a NUL or half of a surrogate pair");
        }
    }

    public static void checkContentType(String type) {
        requireNonNull(type, "The content type is null");
        if (!type.equals(Message.JSON)
                && (type.length() > NAME_CHARACTERS
                        || !CONTENT_TYPE.matcher(type).matches())) {
            throw new IllegalArgumentException(
                    "The content type " + Texts.quote(type) + " is not valid: write one such as application/pdf");
        }
    }

    public static void checkHeaders(Map<String, String> headers) {
        checkBetween("The number of headers", headers.size(), 0, HEADERS);
        long bytes = 0;
        for (var header : headers.entrySet()) {
            String name = requireNonNull(header.getKey(), "A header's name is null");
            if (!HEADER_NAME.matcher(name).matches()) {
                throw new IllegalArgumentException("The header name " + Texts.quote(name) + " is not an HTTP token");
            }
            String value = requireNonNull(header.getValue(), () -> "The header " + name + " is null");
            if (!Texts.storable(value) || value.chars().anyMatch(c -> c < ' ' || c == 0x7F)) {
                throw new IllegalArgumentException(
                        "The header " + name + " holds a control character or half of a surrogate pair");
            }
            bytes += name.length() + value.getBytes(UTF_8).length;
        }
        checkBetween("The size of the headers in bytes", bytes, 0, HEADER_BYTES);
    }

    public static void checkSchedule(@Nullable Instant deliverAt, @Nullable Duration delay) {
        if (deliverAt != null) {
            checkNear("The delivery time", Duration.between(Instant.now(), deliverAt));
        }
        if (delay != null) {
            checkNear("The delay", delay);
        }
    }

    public static void checkBetween(String what, long value, long least, long most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(what + " must be from " + least + " to " + most + ", but is " + value);
        }
    }

    public static Duration checkPositive(String what, Duration value) {
        requireNonNull(value, () -> what + " is null");
        checkNear(what, value);
        if (value.toMillis() < 1) {
            throw new IllegalArgumentException(what + " must be at least 1ms, but is " + value.toMillis() + "ms");
        }
        return value;
    }

    public static Duration checkAtLeast(String what, Duration value, Duration least) {
        requireNonNull(value, () -> what + " is null");
        if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(what + " must be from " + Durations.format(least) + " to 100 years");
        }
        return value;
    }

    /** Checks a name in another system, such as a prefix of keys. The error does not quote it, as it may be secret. */
    public static String checkName(String what, String name) {
        requireNonNull(name, () -> what + " is null");
        if (name.isBlank() || !Texts.clean(name, KEY_CHARACTERS).equals(name)) {
            throw new IllegalArgumentException(
                    what + " must be 1 to " + KEY_CHARACTERS + " characters, none of them a control character");
        }
        return name;
    }

    private static void checkNear(String what, Duration span) {
        if (span.abs().compareTo(LONGEST) > 0) {
            throw new IllegalArgumentException(what + " is past the limit of 100 years");
        }
    }
}
