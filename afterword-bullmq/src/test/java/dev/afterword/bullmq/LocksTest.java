package dev.afterword.bullmq;

import static dev.afterword.bullmq.Rig.QUEUE;
import static dev.afterword.bullmq.Rig.SHORT;
import static dev.afterword.bullmq.Rig.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Message;
import dev.afterword.testsupport.ChildProcess;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** How workers hold jobs, and recover those of a worker that died. */
class LocksTest extends WithBlockingJobs {
    @Test
    void renewsTheLockOfALongJob() throws Exception {
        String lock = "bull:q:" + Rig.add(rig.bull, numbered(1)) + ":lock";
        rig.start(rig.bull
                .workers()
                .lockDuration(Duration.ofSeconds(4))
                .stalledInterval(SHORT)
                .handle(QUEUE, this::block));
        await().until(() -> started.get() == 1);

        rig.redis.cli("persist", lock);

        await().until(() -> Long.parseLong(rig.redis.cli("pttl", lock)) > 0);
        release.countDown();
        rig.awaitCount("completed", 1);
        assertThat(started).hasValue(1);
    }

    @Test
    void aWorkerThatLostItsLockRecordsNothing() throws Exception {
        String id = Rig.add(rig.bull, numbered(1));
        Workers first = rig.start(
                rig.bull.workers().concurrency(1).stalledInterval(SHORT).handle(QUEUE, this::block));
        await().until(() -> started.get() == 1);
        rig.redis.cli("del", "bull:q:" + id + ":lock");
        var second = new CountDownLatch(1);
        rig.work(job -> {
            started.incrementAndGet();
            second.await();
            return "second";
        });
        await().until(() -> started.get() == 2);

        release.countDown();
        first.close();
        long activeAfterFirst = rig.count("active");
        second.countDown();

        assertThat(activeAfterFirst).isOne();
        rig.awaitCount("completed", 1);
        assertThat(rig.field(id, "returnvalue")).isEqualTo("\"second\"");
    }

    @Test
    void aKilledWorkersJobRunsAgainAndOneThatKeepsKillingFails() throws Exception {
        List<Message<byte[]>> messages = numbered(2);
        String again = Rig.add(rig.bull, messages);
        String killer = messages.get(1).id().toString();
        rig.redis.cli("hset", "bull:q:" + killer, "stc", "1");
        ChildProcess doomed = rig.closing(ChildProcess.java(Hanging.class, rig.redis.url()));
        rig.awaitCount("active", 2);
        doomed.kill();

        rig.start(rig.bull.workers().stalledInterval(SHORT).handle(QUEUE, job -> job.attempt()));

        rig.awaitCount("completed", 1);
        rig.awaitCount("failed", 1);
        assertThat(rig.field(again, "returnvalue")).isEqualTo("1");
        assertThat(rig.field(killer, "failedReason")).contains("stalled more than");
    }

    static final class Hanging {
        public static void main(String[] arguments) {
            BullMq.at(arguments[0])
                    .workers()
                    .lockDuration(Duration.ofSeconds(2))
                    .stalledInterval(Duration.ofSeconds(1))
                    .handle(QUEUE, job -> new CountDownLatch(1).await(5, TimeUnit.MINUTES))
                    .start();
        }
    }
}
