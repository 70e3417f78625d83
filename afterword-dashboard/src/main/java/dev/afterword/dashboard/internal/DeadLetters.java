package dev.afterword.dashboard.internal;

import dev.afterword.RateLimit;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.support.Failures;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Listing dead letters, and replaying or discarding after a count and a confirmation. */
final class DeadLetters {
    private static final int PAGE = 50;
    private static final int JOBS = 20;

    private DeadLetters() {}

    /** What an operator can do to a selection. */
    enum Deed {
        REPLAY("Replay", "Replayed"),
        COPY("Replay as new", "Replayed as new"),
        DISCARD("Discard", "Discarded");

        final String verb;
        final String past;

        Deed(String verb, String past) {
            this.verb = verb;
            this.past = past;
        }

        static Deed of(Request request) {
            return Stream.of(values())
                    .filter(deed -> deed.name().equalsIgnoreCase(request.field("deed")))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("The deed must be replay, copy or discard."));
        }

        Admin.Result run(Admin admin, Selection selection, Replay how) {
            return this == DISCARD
                    ? admin.discard(selection, how.dryRun(), how.progress())
                    : admin.replay(selection, how.asNew(this == COPY));
        }
    }

    static void list(Request request) {
        Selection selection = filter(request);
        String after = request.field("after");
        var values = new HashMap<String, Object>(Map.of(
                "selection",
                selection,
                "page",
                request.admin().dead(selection, after, PAGE),
                "causes",
                after == null ? request.admin().causes(selection) : List.of()));
        if (after == null && selection.cause() == null) {
            try {
                values.put("jobs", request.admin().failedJobs(selection.queue(), JOBS));
            } catch (RuntimeException e) {
                values.put("jobsError", Failures.describe(e));
            }
        }
        request.render("dead", values);
    }

    static void confirm(Request request) {
        Deed deed = Deed.of(request);
        Selection selection = selection(request);
        if (selection.ids().isEmpty()) {
            // What dies after the count is not part of what is confirmed.
            Instant now = request.admin().status().at();
            selection = selection.between(
                    selection.since(),
                    Collections.min(List.of(now, Objects.requireNonNullElse(selection.until(), now))));
        }
        request.render(
                "confirm",
                Map.of(
                        "deed",
                        deed,
                        "selection",
                        selection,
                        "count",
                        deed.run(request.admin(), selection, Replay.DEFAULT.dryRun(true))));
    }

    static void apply(Request request, Tasks tasks) {
        Deed deed = Deed.of(request);
        Selection selection = selection(request);
        String rate = request.field("rate");
        if (rate != null && !rate.matches("\\d{1,7}")) {
            throw new IllegalArgumentException("The rate must be a whole number of messages a second.");
        }
        Replay how = Replay.DEFAULT
                .beyondInboxMemory(request.field("beyond-inbox-memory") != null)
                .rate(rate == null ? null : RateLimit.perSecond(Integer.parseInt(rate)));
        Admin admin = request.admin();
        request.redirect("/tasks/" + tasks.start(deed, progress -> deed.run(admin, selection, how.progress(progress))));
    }

    // A form with no box ticked must never mean "all".
    private static Selection selection(Request request) {
        if (request.field("all") != null) {
            return filter(request);
        }
        List<UUID> ids = request.fields("id").stream().map(Messages::id).toList();
        if (ids.isEmpty()) {
            throw new IllegalArgumentException("No message is selected. Go back, and tick at least one.");
        }
        return (request.field("sent") == null ? Selection.deadLetters() : Selection.sentMessages()).withIds(ids);
    }

    private static Selection filter(Request request) {
        String queue = request.field("queue");
        return Selection.deadLetters()
                .inQueue(queue == null || queue.isBlank() ? null : queue.strip())
                .withCause(request.field("cause"))
                .between(time(request, "since"), time(request, "until"));
    }

    private static @Nullable Instant time(Request request, String name) {
        String text = request.field(name);
        try {
            return text == null
                    ? null
                    : text.endsWith("Z")
                            ? Instant.parse(text)
                            : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("'" + name + "' must be a time in UTC, such as 2027-01-31T14:00.", e);
        }
    }
}
