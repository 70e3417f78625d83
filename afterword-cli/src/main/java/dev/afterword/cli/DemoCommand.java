package dev.afterword.cli;

import dev.afterword.AfterwordException;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ServiceLoader;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the demo, if its jar is on the class path, and stops it cleanly on Ctrl-C. */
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
        Demo demo = ServiceLoader.load(Demo.class)
                .findFirst()
                .orElseThrow(() -> new AfterwordException(
                        "The demo has a jar of its own. Run `bin/afterword demo` in a checkout, or put afterword-demo.jar"
                                + " beside afterword.jar and run `java -jar afterword-demo.jar demo`."));
        Thread story = Thread.currentThread();
        var stopped = new AtomicBoolean();
        Signals.onStop(() -> {
            if (!stopped.getAndSet(true)) {
                story.interrupt();
            }
        });
        try {
            demo.run(once, line -> {
                terminal.line(line);
                terminal.out().flush();
            });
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
