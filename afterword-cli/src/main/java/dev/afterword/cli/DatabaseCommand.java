package dev.afterword.cli;

import dev.afterword.Outbox;
import dev.afterword.admin.Admin;
import dev.afterword.config.relay.RelayConfig;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** A command that connects, does one thing and ends. */
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class DatabaseCommand implements Callable<Integer> {
    final SharedOptions shared;
    final Terminal terminal;

    DatabaseCommand(SharedOptions shared) {
        this.shared = shared;
        terminal = shared.terminal();
    }

    /** What a command works on. The admin looks behind the destinations of {@code --config}. */
    record Session(RelayConfig settings, Outbox outbox, Admin admin) {
        List<UUID> messageIds(List<String> typed) {
            return typed.stream().map(admin::messageId).toList();
        }
    }

    /** Returns the exit code. */
    abstract int run(Session session) throws IOException, InterruptedException;

    @Override
    public Integer call() throws IOException, InterruptedException {
        RelayConfig settings = shared.settings();
        try (var pool = Connections.forCommand(shared.database());
                var senders = settings.openSenders()) {
            senders.unopened().forEach(why -> terminal.note("A destination is left out. " + why));
            Outbox outbox = shared.outbox(settings, pool);
            return run(new Session(settings, outbox, settings.admin(outbox).withSenders(senders::all)));
        }
    }
}
