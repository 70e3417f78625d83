package dev.afterword.cli;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Archiver;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "prune", description = "Delete old delivered and discarded messages. Never a dead letter.")
final class PruneCommand extends DatabaseCommand {
    @Option(names = "--older-than", paramLabel = "DURATION", description = "Default: the retention in --config, or 7d.")
    @Nullable
    Duration olderThan;

    @Option(
            names = "--stop-archiving",
            paramLabel = "QUEUE",
            description = "Prune nothing now, but let this archived queue or pattern be pruned with no archive.")
    @Nullable
    String stopArchiving;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    PruneCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        if (stopArchiving != null) {
            return stopArchiving(session.admin(), stopArchiving);
        }
        Archiver archiver = session.settings().archiver();
        Duration age = olderThan != null
                ? olderThan
                : Objects.requireNonNullElse(session.settings().retention(), Duration.ofDays(7));
        long pruned;
        try (var progress = new Progress(terminal, "Pruned")) {
            pruned = session.admin().prune(age, archiver, progress);
        }
        List<String> kept = archiver == null ? session.admin().archivedQueues() : List.of();
        if (!kept.isEmpty()) {
            terminal.note("Left alone, as they are archived: " + String.join(", ", kept)
                    + ". Give a --config that has `archive`, or end that with --stop-archiving QUEUE.");
        }
        if (json) {
            new Json().with("messages", pruned).print(terminal);
        } else {
            terminal.line("Pruned " + Terminal.count(pruned, "message") + " older than " + Durations.format(age) + ".");
        }
        return Main.FINE;
    }

    private int stopArchiving(Admin admin, String queue) {
        if (!admin.stopArchiving(queue)) {
            List<String> archived = admin.archivedQueues();
            terminal.error(queue + " is not recorded as archived."
                    + (archived.isEmpty() ? "" : " These are: " + String.join(", ", archived) + "."));
            return Main.FAILED;
        }
        if (json) {
            new Json().with("messages", 0).print(terminal);
        } else {
            terminal.line(queue + " is no longer archived, unless a relay with an archiver still serves it.");
        }
        return Main.FINE;
    }
}
