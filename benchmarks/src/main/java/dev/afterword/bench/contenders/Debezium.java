package dev.afterword.bench.contenders;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Parallel;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Debezium's embedded engine on pgoutput, with batches of 2,048, no serialization, and offsets in a file. It keeps no
 * state for a message and retries none. A drain leaves out the engine's start.
 */
public final class Debezium extends EventTable {

    private final Path offsets = Files.createTempFile("afterword-bench", ".offsets");
    private final Sink sink;

    /** Delivers a batch of inserted rows, and returns once that is certain. */
    @FunctionalInterface
    public interface Sink {
        void deliver(List<Struct> rows, Arrivals arrivals);
    }

    public Debezium(Run run) throws IOException {
        this(run, (rows, arrivals) -> rows.forEach(row -> arrivals.record(Payloads.number(row.getString("payload")))));
    }

    public Debezium(Run run, Sink sink) throws IOException {
        super(run);
        this.sink = sink;
        offsets.toFile().deleteOnExit();
    }

    @Override
    public void install() throws SQLException {
        createTable();
        run.execute("create publication dbz_publication for table " + NAME);
        run.execute("select pg_create_logical_replication_slot('debezium', 'pgoutput')");
    }

    @Override
    public Session consume(Arrivals arrivals) {
        long start = System.nanoTime();
        var firstEvent = new AtomicLong();
        DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> engine = DebeziumEngine.create(Connect.class)
                .using(settings())
                .notifying((events, committer) -> {
                    firstEvent.compareAndSet(0, System.nanoTime());
                    sink.deliver(events.stream().map(Debezium::row).toList(), arrivals);
                    for (ChangeEvent<SourceRecord, SourceRecord> event : events) {
                        committer.markProcessed(event);
                    }
                    committer.markBatchFinished();
                })
                .build();
        Parallel running = Parallel.start(1, thread -> engine.run());
        return new Session() {
            @Override
            public Duration startUp() {
                return Duration.ofNanos(firstEvent.get() - start);
            }

            @Override
            public void stop() throws Exception {
                engine.close();
                running.join();
            }
        };
    }

    private static Struct row(ChangeEvent<SourceRecord, SourceRecord> event) {
        return ((Struct) event.value().value()).getStruct("after");
    }

    private Properties settings() {
        URI database = URI.create(run.url().substring("jdbc:".length()));
        var settings = new Properties();
        settings.setProperty("name", "bench");
        settings.setProperty("topic.prefix", "bench");
        settings.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
        settings.setProperty("database.hostname", database.getHost());
        settings.setProperty("database.port", Integer.toString(database.getPort()));
        settings.setProperty("database.dbname", database.getPath().substring(1));
        settings.setProperty("database.user", "postgres");
        settings.setProperty("plugin.name", "pgoutput");
        settings.setProperty("table.include.list", "public." + NAME);
        settings.setProperty("snapshot.mode", "no_data");
        settings.setProperty("max.batch.size", "2048");
        settings.setProperty("max.queue.size", "8192");
        settings.setProperty("poll.interval.ms", "10");
        settings.setProperty("statistics.metrics.enabled", "false");
        settings.setProperty("offset.storage.file.filename", offsets.toString());
        settings.setProperty("offset.flush.interval.ms", "0");
        return settings;
    }
}
