package dev.afterword.demo;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.cli.Demo;
import dev.afterword.dashboard.Dashboard;
import dev.afterword.support.Durations;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;

/** The demo: runs a small shop through three failures, and says line by line what happens. */
public final class Story implements Demo {
    private static final int ORDERS = 4;
    private static final Duration BETWEEN_ORDERS = Duration.ofSeconds(2);

    private Consumer<String> say = line -> {};
    private volatile boolean quiet;
    private boolean succeeded;

    @Override
    public boolean succeeded() {
        return succeeded;
    }

    @Override
    public void run(boolean once, Consumer<String> output) throws IOException, InterruptedException, SQLException {
        say = output;
        say.accept("Starting PostgreSQL, with fsync on.");
        try (var postgres = new Child(Child.Role.POSTGRES, Map.of());
                var database = new HikariDataSource()) {
            String url = postgres.address();
            database.setJdbcUrl(url);
            database.setMinimumIdle(0);
            try (var business = new Business(url, database, this::event);
                    Dashboard dashboard =
                            Dashboard.builder(business.admin()).port(0).start()) {
                say.accept("Database:  " + url);
                say.accept("Dashboard: " + dashboard.signInUri());
                tell(business, new Drills(business, database, this::event));
                if (succeeded && !once) {
                    say.accept("");
                    say.accept("The shop stays open, and takes an order every " + Durations.format(BETWEEN_ORDERS)
                            + ". Ctrl-C ends it.");
                    say.accept("  Watch it:  " + dashboard.signInUri());
                    say.accept("  Or try:    export AFTERWORD_URL='" + url + "'");
                    say.accept("             bin/afterword pause order.print; bin/afterword status --watch");
                    stayOpen(business);
                }
            }
        }
    }

    private void tell(Business business, Drills drills) throws IOException, InterruptedException {
        heading("An ordinary order");
        business.start();
        drills.ordinaryOrder();
        heading("Drill 1: a crash after the commit, before any send");
        drills.crashBeforeSending();
        heading("Drill 2: a crash after a successful POST, before it is recorded");
        drills.crashBeforeRecording();
        heading("Drill 3: the receiver answers 500 through the whole backoff schedule");
        drills.receiverKeepsFailing();

        Ledger.Counts counts = business.ledger().counts();
        heading("Counted in the database");
        event("orders:             " + counts.orders());
        event("tickets printed:    " + counts.printed());
        event("duplicates ignored: " + counts.duplicatesIgnored());
        event("lost:               " + counts.lost());
        succeeded = counts.orders() == ORDERS
                && counts.printed() == ORDERS
                && counts.duplicatesIgnored() > 0
                && counts.lost() == 0;
        heading(succeeded ? "Every order was printed, and none twice." : "These counts are WRONG.");
    }

    private void stayOpen(Business business) throws IOException, InterruptedException {
        quiet = true;
        while (true) {
            business.order();
            Thread.sleep(BETWEEN_ORDERS.toMillis());
        }
    }

    private void heading(String text) {
        say.accept("");
        say.accept(text);
    }

    private void event(String text) {
        if (!quiet) {
            say.accept("  " + text);
        }
    }
}
