package dev.afterword.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "hasten", description = "End every backoff, so that messages that have failed are tried again now.")
final class HastenCommand extends DatabaseCommand {
    @Parameters(paramLabel = "QUEUE", arity = "0..1", description = "Default: all queues.")
    @Nullable
    String queue;

    @Option(names = "--delays", description = "Also send now what was staged for later, however far off.")
    boolean delays;

    @Option(names = "--dry-run", description = "Only count.")
    boolean dryRun;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    HastenCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        long messages = session.admin().hasten(queue, delays, dryRun);
        if (json) {
            new Json().with("dry_run", dryRun).with("messages", messages).print(terminal);
        } else {
            terminal.line((dryRun ? "Would make " : "Made ") + Terminal.count(messages, "message") + " due now.");
        }
        return Main.FINE;
    }
}
