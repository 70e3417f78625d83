package dev.afterword.dashboard.internal;

import dev.afterword.RateLimit;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Erasure;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Stream;

/** Changes messages in two steps: a page counts them and asks for confirmation, and its form starts the work. */
final class Changes {
    private static final int FASTEST_RATE = 1_000_000;
    private static final Admin.Result NOTHING = new Admin.Result(0, 0, 0, List.of(), Map.of(), false);

    private Changes() {}

    /** What an operator can do to a selection. */
    enum Change {
        REPLAY("Replay", "Replayed"),
        COPY("Replay as new", "Replayed as new"),
        DISCARD("Discard", "Discarded"),
        CANCEL("Cancel", "Cancelled"),
        ERASE("Erase", "Erased");

        final String verb;
        final String past;

        Change(String verb, String past) {
            this.verb = verb;
            this.past = past;
        }

        static Change of(Request request) {
            return Stream.of(values())
                    .filter(change -> change.name().equalsIgnoreCase(request.field("change")))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("The change must be one of " + List.of(values())));
        }

        boolean sends() {
            return this == REPLAY || this == COPY;
        }

        private Admin.Result run(Admin admin, Selection selection, Replay how) {
            return switch (this) {
                case REPLAY, COPY -> admin.replay(selection, how.asNew(this == COPY));
                case DISCARD -> admin.discard(selection, how.dryRun(), how.progress());
                case CANCEL -> admin.cancel(selection, how.dryRun(), how.progress());
                case ERASE ->
                    new Admin.Result(
                            admin.erase(erasure(selection), how.dryRun(), how.progress()),
                            0,
                            0,
                            List.of(),
                            Map.of(),
                            false);
            };
        }

        // An erasure ignores state, cause and time, so it must not be offered a filter that has them.
        private static Erasure erasure(Selection selection) {
            if (selection.ids().isEmpty()) {
                throw new IllegalArgumentException("The dashboard erases by id. For more, use `afterword erase`.");
            }
            return new Erasure(null, selection.queue(), null, selection.ids());
        }
    }

    static void confirm(Request request) {
        Change change = Change.of(request);
        List<Selection> selections = Selections.toChange(request);
        if (request.field("all") != null) {
            // What dies after the count is not part of what is confirmed.
            Selection all = selections.get(0);
            Instant now = request.admin().status().at();
            Instant until = Collections.min(List.of(now, Objects.requireNonNullElse(all.until(), now)));
            selections = List.of(all.between(all.since(), until));
        }
        request.render(
                "confirm",
                Map.of(
                        "change", change,
                        "selections", selections,
                        "count", run(request.admin(), change, selections, Replay.DEFAULT.dryRun(true))));
    }

    static void apply(Request request) {
        Change change = Change.of(request);
        List<Selection> selections = Selections.toChange(request);
        int rate = (int) request.number("rate", -1, FASTEST_RATE);
        Replay how = Replay.DEFAULT
                .beyondInboxMemory(request.field("beyond-inbox-memory") != null)
                .rate(rate < 0 ? null : RateLimit.perSecond(rate));
        // The form names its task, so sending it twice leads to the same task and does the work once.
        String named = request.field("task");
        UUID task = named == null ? UUID.randomUUID() : UUID.fromString(named);
        Admin admin = request.admin();
        request.tasks()
                .start(
                        task,
                        change,
                        request.back("/dead"),
                        progress -> run(admin, change, selections, how.progress(progress)));
        request.redirect("/tasks/" + task);
    }

    private static Admin.Result run(Admin admin, Change change, List<Selection> selections, Replay how) {
        Admin.Result total = NOTHING;
        for (int i = 0; i < selections.size() && !total.stopped(); i++) {
            long before = total.messages() + total.jobs();
            Replay part = how.progress(done -> how.progress().accept(before + done));
            total = sum(total, change.run(admin, selections.get(i), part));
        }
        return total;
    }

    private static Admin.Result sum(Admin.Result first, Admin.Result second) {
        var skipped = new LinkedHashMap<>(first.skipped());
        skipped.putAll(second.skipped());
        return new Admin.Result(
                first.messages() + second.messages(),
                first.jobs() + second.jobs(),
                first.olderThanInboxMemory() + second.olderThanInboxMemory(),
                Stream.concat(first.copies().stream(), second.copies().stream()).toList(),
                skipped,
                second.stopped());
    }
}
