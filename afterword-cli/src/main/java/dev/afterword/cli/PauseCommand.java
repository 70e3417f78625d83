package dev.afterword.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "pause", description = "Stop all relays from delivering a queue.")
final class PauseCommand extends DatabaseCommand {
    @Parameters(paramLabel = "QUEUE", description = "The queue's name.")
    String queue = "";

    PauseCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        boolean known = session.admin().status().queue(queue).isPresent();
        terminal.line(session.admin().pause(queue) ? "Paused " + queue + "." : queue + " was already paused.");
        if (!known) {
            terminal.note("No message or relay has named " + queue + " yet; check the spelling.");
        }
        return Main.FINE;
    }
}
