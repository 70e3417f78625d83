package dev.afterword.cli;

import dev.afterword.admin.Admin;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The base of the commands that change messages: it reads which messages are meant, and prints the result. */
abstract class ChangeCommand extends DatabaseCommand {
    @Parameters(paramLabel = "ID", arity = "0..*", description = "The messages' ids; or give --queue.")
    List<String> ids = new ArrayList<>();

    @Mixin
    Filter filter = new Filter();

    @Option(names = "--dry-run", description = "Only count.")
    boolean dryRun;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    ChangeCommand(SharedOptions shared) {
        super(shared);
    }

    void noteDeletedRows(Session session, Admin.Result result) {
        session.admin()
                .table()
                .filter(table -> result.messages() > 0)
                .ifPresent(table -> terminal.note("This deletes the rows from " + table + "."));
    }

    /** Prints the result, and fails if a message that was named was left alone. */
    int report(Admin.Result result, String verb, String noun) {
        if (json) {
            new Json()
                    .with("dry_run", dryRun)
                    .with("messages", result.messages())
                    .with("jobs", result.jobs())
                    .with("older_than_inbox_memory", result.olderThanInboxMemory())
                    .with("copies", result.copies().stream())
                    .with("skipped", result.skipped())
                    .with("stopped", result.stopped())
                    .print(terminal);
        } else {
            terminal.line(verb + " " + Terminal.count(result.messages(), noun)
                    + (result.jobs() > 0 ? " and " + Terminal.count(result.jobs(), "failed job") : "") + ".");
            result.copies().forEach(copy -> terminal.line(copy.toString()));
        }
        if (result.olderThanInboxMemory() > 0) {
            terminal.note("Older than the inbox's memory, so that a receiver may act again: "
                    + Terminal.count(result.olderThanInboxMemory(), "message") + ".");
        }
        result.skipped().forEach((id, why) -> terminal.error("Skipped " + id + ": " + why));
        if (result.stopped()) {
            terminal.error("It was stopped before the end. The rest are as they were.");
        }
        return result.skipped().isEmpty() && !result.stopped() ? Main.FINE : Main.FAILED;
    }
}
