package dev.afterword.cli;

import dev.afterword.admin.Erasure;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "erase", description = "Remove messages in any state, with all that quotes them.")
final class EraseCommand extends DatabaseCommand {
    @Parameters(paramLabel = "ID", arity = "0..*", description = "The messages' ids; or give a condition below.")
    List<String> ids = new ArrayList<>();

    @Option(names = "--tenant", paramLabel = "TENANT", description = "Of this tenant.")
    @Nullable
    String tenant;

    @Option(names = "--queue", paramLabel = "QUEUE", description = "Of this queue.")
    @Nullable
    String queue;

    @Option(names = "--key", paramLabel = "KEY", description = "With this key.")
    @Nullable
    String key;

    @Option(names = "--dry-run", description = "Only count.")
    boolean dryRun;

    @Option(names = "--yes", description = "Erase them, which cannot be undone.")
    boolean yes;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    EraseCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        var erasure = new Erasure(tenant, queue, key, session.messageIds(ids));
        long messages = session.admin().erase(erasure, true, done -> {});
        if (!dryRun) {
            if (!yes) {
                throw new IllegalArgumentException("This would erase " + Terminal.count(messages, "message")
                        + " for good. Add --yes to do it, or --dry-run to only count.");
            }
            terminal.note("Erasing " + Terminal.count(messages, "message") + ".");
            try (var progress = new Progress(terminal, "Erased")) {
                messages = session.admin().erase(erasure, false, progress);
            }
            terminal.note("Copies in the WAL, in backups, in archives and at destinations are out of reach.");
        }
        if (json) {
            new Json().with("dry_run", dryRun).with("messages", messages).print(terminal);
        } else {
            terminal.line((dryRun ? "Would erase " : "Erased ") + Terminal.count(messages, "message") + ".");
        }
        return Main.FINE;
    }
}
