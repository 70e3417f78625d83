package dev.afterword.bench.contenders;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** db-scheduler with 20 threads and lock-and-fetch, as in its own benchmark. A finished task is deleted. */
public final class DbScheduler implements Contender.Staging {
    private static final String TASK = "bench";
    private static final Serializer RAW = new Serializer() {
        @Override
        public byte[] serialize(Object data) {
            return (byte[]) data;
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] data) {
            return type.cast(data);
        }
    };

    private final Run run;
    private final DataSource pool;
    private final SchedulerClient client;

    public DbScheduler(Run run) {
        this.run = run;
        pool = run.pool();
        client = SchedulerClient.Builder.create(new TransactionAwareDataSourceProxy(pool))
                .serializer(RAW)
                .build();
    }

    /** The table that it asks for, less the index that only priorities need. */
    @Override
    public void install() throws SQLException {
        run.execute("""
                create table scheduled_tasks (
                    task_name text, task_instance text, task_data bytea, execution_time timestamptz not null,
                    picked boolean not null, picked_by text, last_success timestamptz, last_failure timestamptz,
                    consecutive_failures integer, last_heartbeat timestamptz, version bigint not null,
                    priority smallint, primary key (task_name, task_instance));
                create index on scheduled_tasks (execution_time);
                create index on scheduled_tasks (last_heartbeat)
                """);
    }

    /** It joins a transaction only through a data source that knows of it, such as Spring's. */
    @Override
    public void stage(Connection tx, int number) {
        TransactionSynchronizationManager.bindResource(pool, new ConnectionHolder(tx));
        try {
            // A batch is its only way to insert without looking for the row first.
            client.scheduleBatch(List.<TaskInstance<?>>of(task(number)), Instant.now());
        } finally {
            TransactionSynchronizationManager.unbindResource(pool);
        }
    }

    @Override
    public void preload(int from, int to) {
        client.scheduleBatch(IntStream.range(from, to).<TaskInstance<?>>mapToObj(DbScheduler::task), Instant.now());
    }

    @Override
    public Session consume(Arrivals arrivals) {
        var task = Tasks.oneTime(TASK, byte[].class).execute((one, context) -> arrivals.record(one.getData()));
        Scheduler scheduler = Scheduler.create(pool, task)
                .serializer(RAW)
                .threads(20)
                .pollUsingLockAndFetch(4, 20)
                .pollingInterval(Duration.ofMillis(100))
                .build();
        scheduler.start();
        return Session.untilNone(run, "select from scheduled_tasks", scheduler::stop);
    }

    private static TaskInstance<byte[]> task(int number) {
        return new TaskInstance<>(TASK, Integer.toString(number), Payloads.bytes(number));
    }
}
