package dev.afterword.cli;

import dev.afterword.RateLimit;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "replay", description = "Send dead letters again, with the same ids.")
final class ReplayCommand extends ChangeCommand {
    @Option(names = "--sent", description = "Retained sent messages instead of dead letters.")
    boolean sent;

    @Option(names = "--as-new", description = "Stage copies with new ids, which receivers act on again.")
    boolean asNew;

    @Option(
            names = "--beyond-inbox-memory",
            description = "Also messages so old that a receiver's inbox has forgotten them.")
    boolean beyondInboxMemory;

    @Option(names = "--rate", paramLabel = "RATE", description = "No faster than this, such as 10/s.")
    @Nullable
    RateLimit rate;

    ReplayCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        Selection selection =
                filter.narrow(sent ? Selection.sentMessages() : Selection.deadLetters(), session.messageIds(ids));
        Admin.Result result;
        try (var progress = new Progress(terminal, "Replayed")) {
            result = session.admin().replay(selection, new Replay(asNew, dryRun, beyondInboxMemory, rate, progress));
        }
        return report(
                result,
                (dryRun ? "Would replay" : "Replayed") + (asNew ? " as new" : ""),
                sent ? "sent message" : "dead letter");
    }
}
