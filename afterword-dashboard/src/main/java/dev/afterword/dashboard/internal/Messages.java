package dev.afterword.dashboard.internal;

import dev.afterword.admin.StoredMessage;
import io.javalin.http.NotFoundResponse;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finding a message, and its page. */
final class Messages {
    static final int FOUND = 100;

    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Messages() {}

    static UUID id(String text) {
        if (!ID.matcher(text).matches()) {
            throw new IllegalArgumentException("A message id is a UUID, such as 01942a3e-7c1b-7f6a-9d52-3b8e0c4f6a17.");
        }
        return UUID.fromString(text);
    }

    // A key may look like an id, or have spaces at its ends.
    static void search(Request request) {
        String asked = Objects.requireNonNullElse(request.field("q"), "");
        String text = asked.strip();
        if (ID.matcher(text).matches() && request.admin().show(id(text)).isPresent()) {
            request.redirect("/messages/" + id(text));
            return;
        }
        List<StoredMessage> found = Stream.of(asked, text)
                .distinct()
                .filter(key -> !key.isEmpty())
                .flatMap(key -> request.admin().withKey(key, FOUND).stream())
                .toList();
        request.render("search", Map.of("text", text, "found", found));
    }

    static void show(Request request) {
        UUID id = id(request.context().pathParam("id"));
        request.render(
                "message",
                Map.of(
                        "details",
                        request.admin()
                                .show(id)
                                .orElseThrow(() -> new NotFoundResponse("There is no message " + id
                                        + ". Its transaction may have rolled back, or it was sent and then pruned."))));
    }
}
