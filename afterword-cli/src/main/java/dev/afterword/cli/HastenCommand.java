package dev.afterword.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "hasten", description = "End every backoff and delay, so that waiting messages are sent now.")
final class HastenCommand extends DatabaseCommand {
    @Parameters(paramLabel = "QUEUE", arity = "0..1", description = "Default: all queues.")
    @Nullable
    String queue;

    HastenCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        terminal.line("Made " + Terminal.count(session.admin().hasten(queue), "message") + " due now.");
        return Main.FINE;
    }
}
