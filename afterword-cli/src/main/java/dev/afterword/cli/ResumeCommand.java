package dev.afterword.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "resume", description = "Let all relays deliver a paused queue again.")
final class ResumeCommand extends DatabaseCommand {
    @Parameters(paramLabel = "QUEUE", description = "The queue's name.")
    String queue = "";

    ResumeCommand(SharedOptions shared) {
        super(shared);
    }

    @Override
    int run(Session session) {
        terminal.line(session.admin().resume(queue) ? "Resumed " + queue + "." : queue + " was not paused.");
        return Main.FINE;
    }
}
