package dev.afterword.cli;

import dev.afterword.admin.Admin;
import dev.afterword.admin.FailedJobs;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "dead", description = "List dead letters, newest first, with their last status code and snippet.")
final class DeadCommand extends DatabaseCommand {
    private static final int PAGE = 1000;

    @Mixin
    Filter filter = new Filter();

    @Option(
            names = "--limit",
            paramLabel = "N",
            description = "List at most this many. Default: 1000 in a table, and all in JSON.")
    @Nullable
    Integer limit;

    @Option(names = "--causes", description = "Count them by cause instead.")
    boolean causes;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    DeadCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        if (limit != null && limit < 1) {
            throw new IllegalArgumentException("--limit must be at least 1");
        }
        Selection selection = filter.narrow(Selection.deadLetters());
        if (causes) {
            printCauses(session.admin().causes(selection));
            return Main.FINE;
        }
        int most = Objects.requireNonNullElse(limit, json ? Integer.MAX_VALUE : PAGE);
        Iterator<StoredMessage> letters = letters(session.admin(), selection);
        FailedJobs jobs = jobs(session.admin(), Math.min(most, Admin.LONGEST_LIST));
        Stream<StoredMessage> listed = Stream.generate(() -> letters.hasNext() ? letters.next() : null)
                .limit(most)
                .takeWhile(Objects::nonNull);
        if (json) {
            new Json()
                    .with("dead", listed.map(ShowCommand::json))
                    .with("failed_jobs", jobs.jobs().stream().map(DeadCommand::json))
                    .print(terminal);
        } else {
            printLetters(listed.toList());
            printJobs(jobs.jobs());
        }
        if (letters.hasNext() || jobs.matching() + jobs.unread() > jobs.jobs().size()) {
            terminal.note("The list stops at its limit. Raise --limit, narrow it, or count with --causes.");
        }
        jobs.unreachable()
                .forEach((queue, error) -> terminal.error("The jobs behind " + queue + " cannot be read: " + error));
        return jobs.unreachable().isEmpty() ? Main.FINE : Main.FAILED;
    }

    // One page at a time, so that a million need no more memory than a thousand.
    private static Iterator<StoredMessage> letters(Admin admin, Selection selection) {
        return Stream.iterate(
                        admin.dead(selection, null, PAGE),
                        Objects::nonNull,
                        page -> page.next() == null ? null : admin.dead(selection, page.next(), PAGE))
                .flatMap(page -> page.messages().stream())
                .iterator();
    }

    private FailedJobs jobs(Admin admin, int most) {
        return filter.tenant != null
                ? new FailedJobs(List.of(), 0, List.of(), 0, Map.of())
                : admin.failedJobs(filter.narrow(Selection.failedJobs()), 0, most);
    }

    private void printLetters(List<StoredMessage> letters) {
        if (letters.isEmpty()) {
            terminal.line("No dead letters.");
            return;
        }
        var table = new Table("ID", "QUEUE", "TENANT", "DIED", "ATTEMPTS", "HOLDS", "STATUS", "ERROR");
        letters.forEach(dead -> table.row(
                dead.rowId() == null ? dead.id() : dead.rowId(),
                dead.queue(),
                dead.tenant(),
                dead.finishedAt(),
                dead.attempts(),
                dead.holds(),
                dead.lastStatusCode(),
                dead.error()));
        table.print(terminal);
    }

    private void printJobs(List<FailedJobs.Job> jobs) {
        if (!jobs.isEmpty()) {
            var table = new Table("FAILED BULLMQ JOB", "QUEUE", "FAILED", "ATTEMPTS", "ERROR");
            jobs.forEach(job -> table.row(
                    job.failure().id(),
                    job.queue(),
                    job.failure().failedAt(),
                    job.failure().attempts(),
                    job.failure().error()));
            terminal.line("");
            table.print(terminal);
        }
    }

    private void printCauses(List<StoredMessage.Cause> found) {
        if (json) {
            new Json()
                    .with(
                            "causes",
                            found.stream()
                                    .map(cause -> new Json()
                                            .with("queue", cause.queue())
                                            .with("cause", cause.cause())
                                            .with("count", cause.count())
                                            .with("first_at", cause.first())
                                            .with("last_at", cause.last())
                                            .with("example", cause.example())))
                    .print(terminal);
            return;
        }
        var table = new Table("QUEUE", "COUNT", "CAUSE", "LAST", "EXAMPLE");
        found.forEach(cause -> table.row(cause.queue(), cause.count(), cause.cause(), cause.last(), cause.example()));
        table.print(terminal);
    }

    private static Json json(FailedJobs.Job job) {
        return new Json()
                .with("id", job.failure().id())
                .with("queue", job.queue())
                .with("attempts", job.failure().attempts())
                .with("failed_at", job.failure().failedAt())
                .with("error_message", job.failure().error());
    }
}
