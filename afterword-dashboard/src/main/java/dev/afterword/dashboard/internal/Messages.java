package dev.afterword.dashboard.internal;

import dev.afterword.admin.Search;
import dev.afterword.admin.StoredMessage;
import io.javalin.http.NotFoundResponse;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Searches and browses messages, and shows one with its fate in each of its queues. */
final class Messages {
    static final int PAGE = 50;
    static final int OF_KEY = 100;

    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private Messages() {}

    static UUID id(String text) {
        if (!ID.matcher(text).matches()) {
            throw new IllegalArgumentException("A message id is a UUID, such as 01942a3e-7c1b-7f6a-9d52-3b8e0c4f6a17.");
        }
        return UUID.fromString(text);
    }

    /** Shows one stretch of a search. While there is room on the page, its script asks for the next and adds it. */
    static void search(Request request) {
        String text = request.typed("q");
        if (text != null
                && ID.matcher(text).matches()
                && request.admin().show(id(text)).isPresent()) {
            request.redirect("/messages/" + id(text));
            return;
        }
        Search search = Search.forText(text)
                .inQueue(request.typed("queue"))
                .ofTenant(request.typed("tenant"))
                .inState(state(request.field("state")))
                .since(request.time("since"));
        String after = request.field("after");
        Search.Page page = request.admin().search(search, after, PAGE);
        // Keys have an index, so a key's messages need not wait for a long search to reach them.
        boolean byKey = after == null && page.next() != null && search.equals(Search.forText(text));
        List<StoredMessage> ofKey = text != null && byKey ? request.admin().withKey(text, OF_KEY) : List.of();
        request.render("search", Map.of("search", search, "page", page, "ofKey", ofKey));
    }

    static String path(Search search) {
        return Formats.withQuery(
                "/messages",
                "q",
                search.text(),
                "queue",
                search.queue(),
                "tenant",
                search.tenant(),
                "state",
                search.state(),
                "since",
                search.since());
    }

    static void show(Request request) {
        UUID id = id(request.context().pathParam("id"));
        List<StoredMessage.Details> fates = request.admin().showAll(id);
        if (fates.isEmpty()) {
            throw new NotFoundResponse("There is no message " + id
                    + ". Its transaction may have rolled back, or it was sent and then pruned, or it was erased.");
        }
        request.render("message", Map.of("fates", fates));
    }

    private static StoredMessage.@Nullable State state(@Nullable String name) {
        List<StoredMessage.State> states = List.of(StoredMessage.State.values());
        return name == null
                ? null
                : states.stream()
                        .filter(state -> state.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() -> new IllegalArgumentException("The state must be one of " + states + "."));
    }
}
