package dev.afterword.support;

/** Makes outside text safe to store and to log. */
public final class Texts {
    private static final int QUOTED_CHARACTERS = 80;
    private static final int REPLACEMENT = 0xFFFD;

    private Texts() {}

    /** One line of at most this many characters, with no control character or half of a surrogate pair. */
    public static String clean(String text, int limit) {
        var clean = new StringBuilder();
        text.codePoints().limit(limit).map(Texts::printable).forEach(clean::appendCodePoint);
        return text.codePoints().skip(limit).findAny().isPresent() ? clean + "…" : clean.toString();
    }

    /** As {@link #clean}, at the length to which errors are cut. */
    public static String line(String text) {
        return clean(text, Limits.ERROR_CHARACTERS);
    }

    /** A user's value, for an error. */
    public static String quote(String text) {
        return "'" + clean(text, QUOTED_CHARACTERS) + "'";
    }

    /** Whether PostgreSQL would keep this text exactly. */
    public static boolean storable(String text) {
        return text.codePoints().noneMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE);
    }

    private static int printable(int codePoint) {
        if (Character.isWhitespace(codePoint)) {
            return ' ';
        }
        return Character.isISOControl(codePoint) || Character.getType(codePoint) == Character.SURROGATE
                ? REPLACEMENT
                : codePoint;
    }
}
