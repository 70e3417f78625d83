package dev.afterword.cli;

import dev.afterword.AfterwordException;
import dev.afterword.cli.demo.Demo;
import java.io.IOException;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "demo",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Run a small shop through three failures, on an embedded PostgreSQL.")
final class DemoCommand implements Callable<Integer> {
    @Option(names = "--once", description = "Check the outcome and exit, instead of staying open for a look around.")
    boolean once;

    private final Terminal terminal;

    DemoCommand(SharedOptions shared) {
        terminal = shared.terminal();
    }

    @Override
    public Integer call() throws IOException, SQLException {
        Thread story = Thread.currentThread();
        var stopped = new AtomicBoolean();
        Signals.onStop(() -> {
            if (!stopped.getAndSet(true)) {
                story.interrupt();
            }
        });
        var demo = new Demo(line -> {
            terminal.line(line);
            terminal.out().flush();
        });
        try {
            demo.run(once);
        } catch (InterruptedException | IOException | SQLException | RuntimeException e) {
            // Ctrl-C reaches the children too, so it may first show as their failure.
            if (!stopped.get()) {
                throw new AfterwordException("The demo failed: " + e.getMessage(), e);
            }
        }
        if (stopped.get()) {
            terminal.note("Stopped. The database and every process are gone.");
        }
        return demo.succeeded() ? Main.FINE : Main.FAILED;
    }
}
