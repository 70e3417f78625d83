package dev.afterword.bullmq;

import static dev.afterword.bullmq.Rig.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Outbox;
import dev.afterword.RejectedException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DownstreamTest {
    private static final long HOUR = Duration.ofHours(1).toMillis();

    @RegisterExtension
    final Rig rig = new Rig();

    @ParameterizedTest
    @ValueSource(strings = {"wait", "paused", "prioritized", "delayed", "active"})
    void aJobThatNoWorkerTakesAgesWhereverItWaits(String state) throws Exception {
        Downstream queue = rig.downstream();
        assertThat(queue.backlog()).isEqualTo(new Downstream.Backlog(0, Duration.ZERO, 0));
        Rig.add(rig.bull.prioritized(true), numbered(2));
        long since = System.currentTimeMillis() - HOUR;
        rig.redis.cli("hset", "bull:q:old", "name", "q", "opts", "{}", "timestamp", "" + since);
        switch (state) {
            case "prioritized" -> rig.redis.cli("zadd", "bull:q:prioritized", "" + (2_000_000L << 32), "old");
            case "delayed" ->
                rig.redis.cli(
                        "zadd", "bull:q:delayed", "" + since * 4096, "old", "" + (since + 9 * HOUR) * 4096, "later");
            default -> rig.redis.cli("lpush", "bull:q:" + state, "old");
        }

        Downstream.Backlog backlog = queue.backlog();

        assertThat(backlog.waiting()).isEqualTo(3);
        assertThat(backlog.oldestWaiting()).isBetween(Duration.ofHours(1), Duration.ofMinutes(70));
    }

    @Test
    void listsAndReplaysFailedJobsWithFreshAttempts() throws Exception {
        var attempts = new CopyOnWriteArrayList<Integer>();
        rig.work(job -> {
            attempts.add(job.attempt());
            throw new IllegalStateException("no\npaper");
        });
        String id = Rig.add(rig.bull.attempts(2).fixedBackoff(Duration.ZERO), numbered(1));
        rig.awaitCount("failed", 1);
        Downstream queue = rig.downstream();

        assertThat(queue.backlog().failed()).isOne();
        Instant failedAt = Instant.ofEpochMilli(Long.parseLong(rig.field(id, "finishedOn")));
        assertThat(queue.failed(0, 10))
                .containsExactly(
                        new Downstream.FailedJob(id, 2, failedAt, "java.lang.IllegalStateException: no paper"));
        assertThat(queue.failed(0, 0)).isEmpty();
        assertThat(queue.replayAll(failedAt, failedAt.plusMillis(1), true)).isOne();
        assertThat(queue.replayAll(null, failedAt, false)).isZero();
        assertThat(queue.replayAll(failedAt.plusMillis(1), null, false)).isZero();
        assertThat(queue.replay("wait")).isFalse();
        assertThat(queue.replay(id)).isTrue();
        await().untilAsserted(() -> assertThat(attempts).containsExactly(1, 2, 1, 2));
    }

    @Test
    void replaysEachOfManyJobsOnceThoughTheyFailAgain() throws Exception {
        var runs = new AtomicInteger();
        rig.work(job -> {
            runs.incrementAndGet();
            throw new RejectedException("no");
        });
        Rig.add(rig.bull, numbered(1100));
        rig.awaitCount("failed", 1100);
        Downstream queue = rig.downstream();
        assertThat(queue.failed(50, 5000)).hasSize(1050).doesNotHaveDuplicates();

        assertThat(queue.replayAll(null, null, false)).isEqualTo(1100);

        rig.awaitCount("failed", 1100);
        assertThat(runs).hasValue(2200);
    }

    @Test
    void anOperatorSeesAndReplaysAJobThatFailedBehindADeliveredMessage() {
        Outbox outbox = rig.outbox();
        UUID id = outbox.fromTransaction(tx -> outbox.stage(tx, Rig.QUEUE, Rig.json("1")));
        rig.closing(outbox.relay().route(Rig.QUEUE, rig.bull.attempts(1)).start());
        Map<String, Sender> senders = Map.of("q", rig.closing(rig.bull.open()));
        Admin admin = outbox.admin().withSenders(() -> senders);
        await().untilAsserted(() -> assertThat(admin.status().queues())
                .singleElement()
                .satisfies(queue -> assertThat(queue.downstream().waiting()).isOne()));
        var runs = new AtomicInteger();
        rig.work(job -> 1 / runs.getAndIncrement());
        rig.awaitCount("failed", 1);

        assertThat(admin.failedJobs(Selection.failedJobs().inQueue("q"), 0, 10).jobs())
                .map(job -> job.failure().id())
                .containsExactly(id.toString());
        assertThat(admin.replay(Selection.deadLetters().inQueue("q"), Replay.DEFAULT)
                        .jobs())
                .isOne();
        rig.awaitCount("completed", 1);

        await().until(() -> admin.replay(Selection.sentMessages().withId(id), Replay.DEFAULT)
                        .messages()
                == 1);
        await().until(() -> runs.get() == 3);
    }
}
