package dev.afterword.cli;

import dev.afterword.OutboxQueue;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Selection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "cancel", description = "Withdraw waiting messages, so that they are never sent.")
final class CancelCommand extends ChangeCommand {
    @Option(
            names = "--replace-key",
            paramLabel = "KEY",
            description = "The message with this replace key, in the queue or topic that --queue names.")
    @Nullable
    String replaceKey;

    CancelCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        Selection selection = filter.narrow(Selection.waitingMessages(), session.messageIds(ids));
        if (replaceKey != null) {
            return cancelByKey(session, selection, replaceKey);
        }
        Admin.Result result;
        try (var progress = new Progress(terminal, "Cancelled")) {
            result = session.admin().cancel(selection, dryRun, progress);
        }
        noteDeletedRows(session, result);
        return report(result, dryRun ? "Would cancel" : "Cancelled", "waiting message");
    }

    private int cancelByKey(Session session, Selection selection, String key) {
        String queue = selection.queue();
        if (queue == null
                || dryRun
                || !selection.equals(Selection.waitingMessages().inQueue(queue))) {
            throw new IllegalArgumentException("--replace-key needs --queue, and takes no ids, filter or --dry-run");
        }
        boolean inTime =
                session.outbox().fromTransaction(tx -> session.outbox().cancel(tx, OutboxQueue.raw(queue), key));
        report(new Admin.Result(inTime ? 1 : 0, 0, 0, List.of(), Map.of(), false), "Cancelled", "waiting message");
        if (!inTime) {
            terminal.error("No message with that replace key was waiting.");
        }
        return inTime ? Main.FINE : Main.FAILED;
    }
}
