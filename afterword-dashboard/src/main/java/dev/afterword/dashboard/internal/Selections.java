package dev.afterword.dashboard.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.admin.Selection;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a selection from a form's fields, and writes one into a link. */
final class Selections {
    private Selections() {}

    /** What a list's filter fields select. */
    static Selection filter(Request request, Selection.Kind kind) {
        return Selection.all(kind)
                .inQueue(request.typed("queue"))
                .ofTenant(request.typed("tenant"))
                .withCause(request.field("cause"))
                .between(request.time("since"), request.time("until"));
    }

    static String path(String page, Selection filter) {
        return Formats.withQuery(
                page,
                "queue",
                filter.queue(),
                "tenant",
                filter.tenant(),
                "cause",
                filter.cause(),
                "since",
                filter.since(),
                "until",
                filter.until());
    }

    /** The value of a row's tick box. It names the queue, as a published message has one id for all subscribers. */
    static String row(String queue, Object id) {
        return URLEncoder.encode(queue, UTF_8) + " " + id;
    }

    /** What a change applies to: all that match the filter, or the ticked rows as one selection for each queue. */
    static List<Selection> toChange(Request request) {
        Selection.Kind kind = kind(request.field("kind"));
        if (request.field("all") != null) {
            return List.of(filter(request, kind));
        }
        Map<String, List<String>> idsByQueue = new TreeMap<>();
        for (String row : request.fields("row")) {
            String[] parts = row.split(" ", 2);
            idsByQueue
                    .computeIfAbsent(URLDecoder.decode(parts[0], UTF_8), queue -> new ArrayList<>())
                    .add(parts[parts.length - 1]);
        }
        // A form with no box ticked must never mean "all".
        if (idsByQueue.isEmpty()) {
            throw new IllegalArgumentException("No message is selected. Go back, and tick at least one.");
        }
        return idsByQueue.entrySet().stream()
                .map(rows -> withIds(
                        Selection.all(kind).inQueue(rows.getKey().isEmpty() ? null : rows.getKey()), rows.getValue()))
                .toList();
    }

    private static Selection withIds(Selection selection, List<String> ids) {
        return selection.kind() == Selection.Kind.FAILED_JOBS
                ? selection.withJobIds(ids)
                : selection.withIds(ids.stream().map(Messages::id).toList());
    }

    private static Selection.Kind kind(@Nullable String name) {
        return name == null
                ? Selection.Kind.DEAD
                : Stream.of(Selection.Kind.values())
                        .filter(kind -> kind.name().equalsIgnoreCase(name))
                        .findFirst()
                        .orElseThrow(() ->
                                new IllegalArgumentException("The kind must be dead, sent, waiting or failed_jobs."));
    }
}
