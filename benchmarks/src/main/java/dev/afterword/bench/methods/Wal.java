package dev.afterword.bench.methods;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import java.sql.SQLException;

/** The WAL that the server writes from one moment on. */
public final class Wal {
    public static final String RELAY = "WAL bytes a message";

    static final String INSPECT = "create extension pg_walinspect";
    private static final String NOW = "select pg_current_wal_insert_lsn()";

    private final Run run;
    private final String start;

    public Wal(Run run) throws SQLException {
        this.run = run;
        start = run.text(NOW);
    }

    public double bytes() throws SQLException {
        return run.number(NOW + " - '" + start + "'");
    }

    /** With checksums on, the first reader of a page after a checkpoint logs an image of it. Needs {@link #INSPECT}. */
    public double pageImageBytes() throws SQLException {
        return run.number("""
                select coalesce(sum(combined_size), 0) from pg_get_wal_stats('%s', pg_current_wal_flush_lsn(), true)
                where "resource_manager/record_type" = 'XLOG/FPI_FOR_HINT'
                """.formatted(start));
    }

    /** Records what a drain writes. Whoever reads the rows first pays for the page images, so they stand apart. */
    public static void measureDrain(Run run, Contender contender, int fullBacklog) throws Exception {
        int backlog = run.count(fullBacklog);
        run.execute(INSPECT);
        var drain = new Drain(run, contender, new Arrivals());
        drain.preload(backlog);
        run.execute("checkpoint");
        var wal = new Wal(run);
        drain.drain();
        double all = wal.bytes();
        double images = wal.pageImageBytes();
        run.record(RELAY, (all - images) / backlog);
        run.record("checksum page images, bytes a message", images / backlog);
    }
}
