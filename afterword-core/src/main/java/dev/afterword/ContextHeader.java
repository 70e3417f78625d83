package dev.afterword;

import dev.afterword.internal.db.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores a message's context as a JSON object in one header, so that it needs no column. {@link Message} takes that
 * header out again, which is why no destination can send it on.
 */
final class ContextHeader {
    static final String NAME = "afterword-context";

    private static final Logger LOG = LoggerFactory.getLogger(Message.class);

    /** JSON allows these unescaped, but a header does not: DEL, and half of a surrogate pair. */
    private static final Pattern UNSTORABLE = Pattern.compile("[\\x7F\\p{Cs}]");

    private ContextHeader() {}

    static @Nullable String write(Map<String, String> context) {
        String json = Json.ofHeaders(context);
        return json == null
                ? null
                : UNSTORABLE
                        .matcher(json)
                        .replaceAll(match -> Matcher.quoteReplacement(
                                "\\u%04x".formatted((int) match.group().charAt(0))));
    }

    static Map<String, String> read(Map<String, String> headers) {
        try {
            return Json.toHeaders(headers.get(NAME));
        } catch (RuntimeException e) {
            // Anyone can stage this header from SQL, and one bad message must not fail a whole claim.
            LOG.warn("A message's {} header is not a JSON object of strings, so it is ignored", NAME);
            return Map.of();
        }
    }

    static Map<String, String> without(Map<String, String> headers) {
        if (!headers.containsKey(NAME)) {
            return headers;
        }
        var rest = new HashMap<>(headers);
        rest.remove(NAME);
        return Map.copyOf(rest);
    }
}
