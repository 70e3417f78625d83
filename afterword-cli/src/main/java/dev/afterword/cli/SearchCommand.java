package dev.afterword.cli;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Search;
import dev.afterword.admin.StoredMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "search",
        description = "List the messages whose id, keys, tenant, headers or payload hold a text, newest first.")
final class SearchCommand extends DatabaseCommand {
    private static final int PAGE = 1000;
    private static final Duration NOTE_EVERY = Duration.ofSeconds(5);

    @Parameters(paramLabel = "TEXT", arity = "0..1", description = "Default: list every message.")
    @Nullable
    String text;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "Of this queue.")
    @Nullable
    String queue;

    @Option(names = "--tenant", paramLabel = "TENANT", description = "Of this tenant.")
    @Nullable
    String tenant;

    @Option(names = "--state", paramLabel = "STATE", description = "In this state: ${COMPLETION-CANDIDATES}.")
    StoredMessage.@Nullable State state;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = Arguments.PastTime.class,
            description = "Staged at or after this time, such as 2027-01-31T14:30Z or 2h.")
    @Nullable
    Instant since;

    @Option(names = "--limit", paramLabel = "N", description = "Stop after about this many. Default: 100.")
    int limit = 100;

    @Option(names = "--after", paramLabel = "NEXT", description = "Go on from where an earlier search stopped.")
    @Nullable
    String after;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    private Search.Page last = new Search.Page(List.of(), null, null);
    private long found;
    private long notedAt = System.nanoTime();

    SearchCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        if (limit < 1) {
            throw new IllegalArgumentException("--limit must be at least 1");
        }
        Search search = Search.forText(text)
                .inQueue(queue)
                .ofTenant(tenant)
                .inState(state)
                .since(since);
        Admin admin = session.admin();
        Stream<Search.Page> pages = Stream.iterate(
                read(admin, search, after),
                Objects::nonNull,
                page -> page.next() == null || found >= limit ? null : read(admin, search, page.next()));
        if (json) {
            new Json()
                    .with(
                            "messages",
                            pages.flatMap(page -> page.matches().stream()).map(SearchCommand::json))
                    .withLater("searched_back_to", () -> last.reached())
                    .withLater("next", () -> last.next())
                    .print(terminal);
        } else {
            pages.forEachOrdered(this::print);
        }
        terminal.out().flush();
        terminal.note("Found " + Terminal.count(found, "message") + ". " + extent());
        return Main.FINE;
    }

    private Search.Page read(Admin admin, Search search, @Nullable String from) {
        // What was found so far is shown before more is looked for.
        terminal.out().flush();
        Instant reached = last.reached();
        if (reached != null && System.nanoTime() - notedAt > NOTE_EVERY.toNanos()) {
            terminal.note("Searched back to " + Terminal.time(reached) + "…");
            notedAt = System.nanoTime();
        }
        last = admin.search(search, from, (int) Math.min(PAGE, limit - found));
        found += last.matches().size();
        return last;
    }

    private String extent() {
        Instant reached = last.reached();
        if (reached != null) {
            return "Searched back to " + Terminal.time(reached) + "; to go on, add --after " + last.next();
        }
        return "Searched all that is retained" + (since == null ? "." : " since " + Terminal.time(since) + ".");
    }

    private void print(Search.Page page) {
        if (page.matches().isEmpty()) {
            return;
        }
        var table =
                found == page.matches().size() ? new Table("ID", "STAGED", "QUEUE", "STATUS", "PAYLOAD") : new Table();
        for (Search.Match match : page.matches()) {
            StoredMessage message = match.message();
            table.row(
                    message.id(),
                    message.stagedAt(),
                    message.queue().isEmpty() ? null : message.queue(),
                    ShowCommand.state(message, match.job()),
                    match.preview());
        }
        table.print(terminal);
    }

    private static Json json(Search.Match match) {
        return ShowCommand.json(match.message())
                .with("job_failed", match.job().unknown() == null ? match.job().failure() != null : null)
                .with("preview", match.preview());
    }
}
