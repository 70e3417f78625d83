package dev.afterword.cli;

import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "prune", description = "Delete old sent and discarded messages. Never a dead letter.")
final class PruneCommand extends DatabaseCommand {
    @Option(names = "--older-than", paramLabel = "DURATION", description = "Default: the retention in --config, or 7d.")
    @Nullable
    Duration olderThan;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    PruneCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        Duration age = olderThan != null
                ? olderThan
                : Objects.requireNonNullElse(session.settings().retention(), Duration.ofDays(7));
        long pruned;
        try (var progress = new Progress(terminal, "Pruned")) {
            pruned = session.admin().prune(age, session.settings().archiver(), progress);
        }
        if (json) {
            new Json().with("messages", pruned).print(terminal);
        } else {
            terminal.line("Pruned " + Terminal.count(pruned, "message") + " older than " + Durations.format(age) + ".");
        }
        return Main.FINE;
    }
}
