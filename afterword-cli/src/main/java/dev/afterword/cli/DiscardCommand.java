package dev.afterword.cli;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Selection;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "discard", description = "Give dead letters up, which lets the messages behind them go.")
final class DiscardCommand extends ChangeCommand {
    @Option(names = "--jobs", description = "Delete failed BullMQ jobs instead of dead letters; needs --config.")
    boolean jobs;

    DiscardCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        if (jobs && shared.config == null) {
            throw new IllegalArgumentException("--jobs needs --config, which says where the jobs are");
        }
        Admin.Result result;
        try (var progress = new Progress(terminal, "Discarded")) {
            result = session.admin()
                    .discard(
                            filter.narrow(
                                    jobs ? Selection.failedJobs() : Selection.deadLetters(), session.messageIds(ids)),
                            dryRun,
                            progress);
        }
        noteDeletedRows(session, result);
        return report(result, dryRun ? "Would discard" : "Discarded", "dead letter");
    }
}
