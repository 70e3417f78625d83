package dev.afterword.cli;

import dev.afterword.Inbox;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Maintains the inbox for consumers in other languages, which have no Java inbox that would prune for them. */
@Command(name = "inbox", synopsisSubcommandLabel = "COMMAND", description = "Maintain the inbox.")
final class InboxCommand {
    /** The command {@code inbox prune}. */
    @Command(name = "prune", description = "Delete the ids that are older than their consumer's memory.")
    static final class Prune implements Callable<Integer> {
        private final SharedOptions shared;

        @ArgGroup(exclusive = false)
        @Nullable
        NewMemory change;

        @Option(names = "--json", description = "Print JSON.")
        boolean json;

        Prune(SharedOptions shared) {
            this.shared = shared;
        }

        /** Two options that are given together. */
        static final class NewMemory {
            @Option(names = "--consumer", paramLabel = "NAME", required = true, description = "Whose memory to set.")
            String consumer = "";

            @Option(
                    names = "--memory",
                    paramLabel = "DURATION",
                    required = true,
                    description = "How long to keep its ids, from now on. With none set, they are kept for ever.")
            Duration memory = Duration.ZERO;
        }

        @Override
        public Integer call() {
            long pruned;
            try (var pool = Connections.forCommand(shared.database())) {
                Inbox.Builder inbox = Inbox.builder(pool);
                Optional.ofNullable(shared.settings().schema()).ifPresent(inbox::schema);
                Optional.ofNullable(shared.schema).ifPresent(inbox::schema);
                pruned = change == null
                        ? inbox.build().prune()
                        : inbox.memory(change.memory).build().prune(change.consumer);
            }
            if (json) {
                new Json().with("ids", pruned).print(shared.terminal());
            } else {
                shared.terminal().line("Pruned " + Terminal.count(pruned, "id") + " from the inbox.");
            }
            return Main.FINE;
        }
    }
}
