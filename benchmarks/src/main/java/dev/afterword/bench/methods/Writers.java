package dev.afterword.bench.methods;

import dev.afterword.bench.harness.Parallel;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** Threads that commit business transactions as fast as they can: one order, and one staged message. */
public final class Writers {
    private static final String ORDERS = """
            create table orders (
                id bigint generated always as identity primary key,
                customer integer not null,
                cents integer not null,
                created_at timestamptz not null default now())
            """;

    private final DataSource pool;
    private final AtomicInteger next = new AtomicInteger();

    /** One whole transaction, which stages the message of this number. */
    @FunctionalInterface
    public interface Transaction {
        void commit(int number) throws Exception;
    }

    /** Part of a transaction. */
    @FunctionalInterface
    public interface Step {
        void run(Connection tx, int number) throws Exception;
    }

    public Writers(Run run, int mostThreads) throws SQLException {
        run.execute(ORDERS);
        pool = run.newPool(mostThreads);
    }

    public static void insertOrder(Connection tx, int number) throws SQLException {
        try (var insert = tx.prepareStatement("insert into orders (customer, cents) values (?, 1250)")) {
            insert.setInt(1, number);
            insert.executeUpdate();
        }
    }

    /** The writers' own pool, so that they never starve the relay of connections. */
    public DataSource pool() {
        return pool;
    }

    /** A plain JDBC transaction on a pooled connection: an order, then this step. */
    public Transaction jdbc(Step staging) {
        return number -> {
            try (Connection tx = pool.getConnection()) {
                tx.setAutoCommit(false);
                insertOrder(tx, number);
                staging.run(tx, number);
                tx.commit();
            }
        };
    }

    /** Writes for this long. Returns the transactions a second. */
    public double write(int threads, Duration length, Transaction transaction) throws Exception {
        int before = total();
        long start = System.nanoTime();
        Parallel.start(threads, thread -> {
                    do {
                        transaction.commit(next.getAndIncrement());
                    } while (System.nanoTime() - start < length.toNanos());
                })
                .join();
        return (total() - before) / Samples.secondsSince(start);
    }

    /** How many messages were staged. */
    public int total() {
        return next.get();
    }
}
