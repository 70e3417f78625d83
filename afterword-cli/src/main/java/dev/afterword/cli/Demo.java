package dev.afterword.cli;

import java.io.IOException;
import java.sql.SQLException;
import java.util.function.Consumer;

/** What {@code afterword demo} runs. It comes in a jar of its own, because it carries a whole PostgreSQL. */
public interface Demo {
    /** Runs the demo. Unless {@code once}, it then stays open until the thread is interrupted. */
    void run(boolean once, Consumer<String> output) throws IOException, InterruptedException, SQLException;

    /** Whether it ran to its end, and the counts were right. */
    boolean succeeded();
}
