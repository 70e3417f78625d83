package dev.afterword.chaos;

import dev.afterword.AfterwordException;
import java.sql.SQLException;

/** Repeats a step until the database has taken it, as an application does during a fault. */
final class Retries {
    private Retries() {}

    interface Step {
        void run() throws SQLException, InterruptedException;
    }

    static void untilDone(Step step) throws InterruptedException {
        while (true) {
            try {
                step.run();
                return;
            } catch (SQLException | AfterwordException databaseIsAway) {
                Thread.sleep(50);
            }
        }
    }
}
