package dev.afterword.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.admin.Search;
import dev.afterword.admin.StoredMessage;
import dev.afterword.support.Texts;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules by which a search's text matches, so that every store finds the same messages. */
public record SearchText(String text) {
    /** How much of a payload to read for its preview. */
    public static final int PREVIEW_BYTES = 600;

    private static final int PREVIEW_CHARACTERS = 150;

    /** A shorter run of digits, such as an order's number, would turn up in thousands of ids by chance. */
    public boolean mayBeInId() {
        return text.matches("[\\p{XDigit}-]{8,36}");
    }

    public boolean hasLetters() {
        return text.chars().anyMatch(c -> c < 128 && Character.isLetter(c));
    }

    /** The text, and how it is written inside a JSON string: with only the needed escapes, and in pure ASCII. */
    public List<String> spellings() {
        String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"");
        String ascii = escaped.chars()
                .mapToObj(c -> c < 128 ? Character.toString(c) : "\\u%04x".formatted(c))
                .collect(Collectors.joining());
        return Stream.of(text, escaped, ascii).distinct().toList();
    }

    public static Search.Match match(StoredMessage message, byte[] startOfPayload) {
        return new Search.Match(
                message,
                Texts.clean(new String(startOfPayload, UTF_8), PREVIEW_CHARACTERS),
                new StoredMessage.Job(null, null));
    }
}
