package dev.afterword.bullmq;

import static dev.afterword.bullmq.Rig.message;
import static dev.afterword.bullmq.Rig.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.Outcome;
import dev.afterword.RejectedException;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.ds.PGSimpleDataSource;

/** BullMQ ignores a job whose id it knows. That must hide a repeat, and never a replay. */
class DuplicatesTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aMessageSentTwiceRunsOnce() throws Exception {
        var runs = new CopyOnWriteArrayList<Integer>();
        rig.work(job -> runs.add(job.payload().asInt()));
        Message<byte[]> first = message("1");
        Rig.add(rig.bull, List.of(first));
        rig.awaitCount("completed", 1);

        Rig.add(rig.bull, List.of(first, message("2")));

        rig.awaitCount("completed", 2);
        assertThat(runs).containsExactly(1, 2);
    }

    @Test
    void aReplayRunsAFinishedJobAgain() throws Exception {
        var attempts = new CopyOnWriteArrayList<Integer>();
        rig.work(job -> {
            attempts.add(job.attempt());
            if (attempts.size() == 1) {
                throw new RejectedException("no");
            }
            return attempts.size();
        });
        UUID id = UUID.randomUUID();
        Rig.add(rig.bull, List.of(message(id, "1", 0, false)));
        rig.awaitCount("failed", 1);

        for (String run : List.of("2", "3")) {
            Rig.add(rig.bull, List.of(message(id, "1", 0, true)));
            await().until(() -> rig.field(id.toString(), "returnvalue").equals(run));
        }

        assertThat(attempts).containsExactly(1, 1, 1);
        assertThat(rig.count("failed")).isZero();
    }

    @Test
    void aReplayOfARunningJobSaysThatItIsHeldBack() throws Exception {
        Message<byte[]> replay = message(UUID.randomUUID(), "1", 0, true);
        Rig.add(rig.bull, List.of(replay));
        Rig.add(rig.bull, List.of(replay));
        assertThat(rig.count("wait")).isOne();
        var release = new CountDownLatch(1);
        rig.work(job -> release.await(1, TimeUnit.MINUTES));
        rig.awaitCount("active", 1);

        Outcome outcome = send(rig.closing(rig.bull.open()), replay);
        release.countDown();

        assertThat(outcome).isEqualTo(Outcome.retry("The replay is held back, because the job is running now"));
    }

    @Test
    void aRelayKilledBetweenTheAddAndItsRecordLeavesOneJob() throws Exception {
        var db = rig.closing(new TestDatabase());
        Outbox outbox = Outbox.on(db.dataSource());
        outbox.migrate();
        outbox.inTransaction(tx -> outbox.stage(tx, Rig.QUEUE, Rig.json("1")));
        ChildProcess doomed = rig.closing(ChildProcess.java(Crashing.class, db.url(), rig.redis.url()));
        assertThat(doomed.process().waitFor()).isEqualTo(Crashing.EXIT);
        assertThat(rig.count("wait")).isOne();

        rig.closing(outbox.relay().route(Rig.QUEUE, rig.bull).start());

        await().until(() -> db.count("select count(*) from afterword.messages where status = 'completed'") == 1);
        assertThat(rig.count("wait")).isOne();
        assertThat(rig.redis.cli("xrange", "bull:q:events", "-", "+")).containsOnlyOnce("duplicated");
    }

    @Test
    void aMessageThatIsInABatchTwiceIsOneJob() throws Exception {
        Message<byte[]> message = message("1");

        Rig.add(rig.bull, List.of(message, message));

        assertThat(rig.count("wait")).isOne();
    }

    @Test
    void aReplayRevivesAJobThatHasFallenOutOfItsList() throws Exception {
        UUID id = UUID.randomUUID();
        Rig.add(rig.bull, List.of(message(id, "1", 0, false)));
        rig.redis.cli("del", "bull:q:wait");

        Rig.add(rig.bull, List.of(message(id, "1", 0, true)));

        assertThat(rig.redis.cli("lrange", "bull:q:wait", "0", "-1")).isEqualTo(id.toString());
    }

    @ParameterizedTest
    @CsvSource({"true,1", "false,10001"})
    void aReplayOfAWaitingJobAddsNone(boolean prioritized, int backlog) throws Exception {
        BullMq bull = rig.bull.prioritized(prioritized);
        String id = Rig.add(bull, Rig.numbered(backlog));
        String added = rig.field(id, "timestamp");

        Rig.add(bull, List.of(message(UUID.fromString(id), "0", 0, true)));

        assertThat(rig.count("wait") + rig.count("prioritized")).isEqualTo(backlog);
        assertThat(rig.field(id, "timestamp")).isEqualTo(added);
    }

    @Test
    void aReplayRunsAJobThatHadStalledTooOften() throws Exception {
        String id = Rig.add(rig.bull, Rig.numbered(1));
        rig.redis.cli("hset", "bull:q:" + id, "stc", "2", "defa", "job stalled more than allowable limit");

        Rig.add(rig.bull, List.of(message(UUID.fromString(id), "0", 0, true)));
        rig.work(job -> null);

        rig.awaitCount("completed", 1);
    }

    static final class Crashing {
        static final int EXIT = 9;

        public static void main(String[] arguments) throws Exception {
            var database = new PGSimpleDataSource();
            database.setUrl(arguments[0]);
            Sender crashing = batch -> {
                Rig.add(
                        BullMq.at(arguments[1]),
                        batch.stream().map(Delivery::message).toList());
                Runtime.getRuntime().halt(EXIT);
            };
            Outbox.on(database)
                    .relay()
                    .lease(Duration.ofSeconds(2))
                    .route(Rig.QUEUE, () -> crashing)
                    .start();
            Thread.currentThread().join();
        }
    }
}
