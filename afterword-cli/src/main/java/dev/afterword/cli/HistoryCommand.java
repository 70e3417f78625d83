package dev.afterword.cli;

import dev.afterword.admin.Admin;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "history", description = "List who replayed, discarded, paused or resumed what, newest first.")
final class HistoryCommand extends DatabaseCommand {
    @Option(names = "--limit", paramLabel = "N", description = "List at most this many. Default: 100.")
    int limit = 100;

    @Option(names = "--json", description = "Print JSON.")
    boolean json;

    HistoryCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        List<Admin.Action> actions = session.admin().actions(limit);
        if (json) {
            new Json()
                    .with(
                            "actions",
                            actions.stream()
                                    .map(action -> new Json()
                                            .with("at", action.at())
                                            .with("operator", action.operator())
                                            .with("action", action.action())
                                            .with("target", action.target())
                                            .with("messages", action.messages())
                                            .with("state", action.state())))
                    .print(terminal);
        } else {
            var table = new Table("WHEN", "WHO", "DID", "MESSAGES", "STATE", "WHAT");
            actions.forEach(action -> table.row(
                    action.at(),
                    action.operator(),
                    action.action(),
                    action.messages(),
                    action.state(),
                    action.target()));
            table.print(terminal);
        }
        return Main.FINE;
    }
}
