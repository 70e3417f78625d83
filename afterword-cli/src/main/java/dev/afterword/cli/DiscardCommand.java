package dev.afterword.cli;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Selection;
import picocli.CommandLine.Command;

@Command(name = "discard", description = "Give dead letters up, which lets the messages behind them go.")
final class DiscardCommand extends ChangeCommand {
    DiscardCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        Admin.Result result;
        try (var progress = new Progress(terminal, "Discarded")) {
            result = session.admin().discard(filter.narrow(Selection.deadLetters(), ids), dryRun, progress);
        }
        return report(result, dryRun ? "Would discard" : "Discarded", "dead letter");
    }
}
