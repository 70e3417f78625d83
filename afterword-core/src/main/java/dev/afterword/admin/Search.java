package dev.afterword.admin;

import dev.afterword.support.Limits;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says which messages to look for: those that meet every part given. With no text, it browses. Immutable.
 *
 * @param text what a key, tenant, topic, header or payload must hold, ignoring the case of ASCII letters; with eight
 *     or more characters it is also looked for in ids
 * @param since the earliest time of staging
 */
public record Search(
        @Nullable String text,
        @Nullable String queue,
        @Nullable String tenant,
        StoredMessage.@Nullable State state,
        @Nullable Instant since) {

    /** Every message. */
    public static final Search ALL = new Search(null, null, null, null, null);

    public Search {
        Limits.checkKey("text to search for", text);
        Limits.checkKey("tenant", tenant);
        Selection.checkQueue(queue);
        Selection.checkSpan(since, null);
    }

    public static Search forText(@Nullable String text) {
        return new Search(text, null, null, null, null);
    }

    public Search inQueue(@Nullable String name) {
        return new Search(text, name, tenant, state, since);
    }

    public Search ofTenant(@Nullable String name) {
        return new Search(text, queue, name, state, since);
    }

    public Search inState(StoredMessage.@Nullable State value) {
        return new Search(text, queue, tenant, value, since);
    }

    public Search since(@Nullable Instant time) {
        return new Search(text, queue, tenant, state, time);
    }

    /**
     * What one call found. It may be empty although more is to come.
     *
     * @param matches newest first; a published message appears once for each subscriber
     * @param reached how far back in the times of staging it has looked; null once it has looked at everything
     * @param next continues the search; null at the end
     */
    public record Page(
            List<Match> matches,
            @Nullable Instant reached,
            @Nullable String next) {}

    /** A message, with the start of its payload as one line of text. */
    public record Match(StoredMessage message, String preview, StoredMessage.Job job) {}
}
