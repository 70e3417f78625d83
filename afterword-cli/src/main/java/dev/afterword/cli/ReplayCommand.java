package dev.afterword.cli;

import dev.afterword.RateLimit;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import java.util.UUID;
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
        int exit = report(
                result,
                (dryRun ? "Would replay" : "Replayed") + (asNew ? " as new" : ""),
                sent ? "sent message" : "dead letter");
        if (!sent && result.skipped().keySet().stream().anyMatch(id -> isDelivered(session, id))) {
            terminal.note("To send a delivered message again, add --sent. For a reprint, add --sent --as-new.");
        }
        return exit;
    }

    private static boolean isDelivered(Session session, UUID id) {
        return session.admin()
                .show(id)
                .filter(details -> details.message().status() == StoredMessage.State.COMPLETED)
                .isPresent();
    }
}
