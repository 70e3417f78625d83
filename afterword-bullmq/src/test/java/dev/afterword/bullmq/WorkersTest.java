package dev.afterword.bullmq;

import static dev.afterword.bullmq.Rig.QUEUE;
import static dev.afterword.bullmq.Rig.message;
import static dev.afterword.bullmq.Rig.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Job;
import dev.afterword.Message;
import dev.afterword.OutboxQueue;
import dev.afterword.RetryAfterException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WorkersTest extends WithBlockingJobs {
    record Paid(long orderId) {}

    @Test
    void runsAsManyJobsAtOnceAsItIsToldAndClaimsNoMore() throws Exception {
        Rig.add(rig.bull, numbered(30));
        rig.start(rig.bull.workers().concurrency(1).concurrency("q", 12).handle(QUEUE, this::block));

        await().until(() -> started.get() == 12);
        assertThat(rig.count("wait")).isEqualTo(18);
        release.countDown();
        rig.awaitCount("completed", 30);
        assertThat(started).hasValue(30);
    }

    @Test
    void aConcurrencyPastOneCallsLimitIsFilled() throws Exception {
        Rig.add(rig.bull, numbered(3000));
        rig.start(rig.bull.workers().concurrency(2500).handle(QUEUE, job -> started.incrementAndGet()));
        rig.awaitCount("completed", 3000);
        assertThat(started).hasValue(3000);
    }

    @Test
    void servesEachQueueOfAMap() throws Exception {
        var seen = new CopyOnWriteArrayList<String>();
        rig.start(rig.bull
                .workers()
                .handle(Map.of(
                        "q", job -> seen.add("first " + job.payload()),
                        "mail room", job -> seen.add("second " + job.name() + " " + job.queue()))));
        Rig.add(rig.bull, numbered(1));
        Rig.add(rig.bull.queue("mail room"), numbered(1));
        await().untilAsserted(() -> assertThat(seen).containsExactlyInAnyOrder("first 0", "second q mail room"));
    }

    @Test
    void aJobDefinitionGivesUpAtOnceOnlyOnAMalformedPayloadOrAGoneRow() throws Exception {
        Job<Paid> job = Job.of(OutboxQueue.of("q", Paid.class))
                .malformed("Not an order")
                .load(paid -> Job.orGone(Optional.of(paid.orderId()).filter(id -> id != 404), "The order is gone"))
                .act("Sent", id -> Map.of("share", 100 / id));
        List<Message<byte[]>> messages = Stream.of("{\"orderId\": 50}", "{}", "{\"orderId\": 404}", "{\"orderId\": 0}")
                .map(Rig::message)
                .toList();
        Rig.add(rig.bull.attempts(3).exponentialBackoff(Duration.ofMillis(5)), messages);

        rig.start(rig.bull.workers().handle(job));

        rig.awaitCount("failed", 3);
        rig.awaitCount("completed", 1);
        List<String> ids =
                messages.stream().map(message -> message.id().toString()).toList();
        assertThat(ids).map(id -> rig.field(id, "atm")).containsExactly("1", "1", "1", "3");
        assertThat(rig.field(ids.get(0), "returnvalue")).isEqualTo("{\"share\":2}");
        assertThat(rig.field(ids.get(1), "failedReason"))
                .startsWith("Not an order")
                .contains("$.orderId");
        assertThat(rig.field(ids.get(2), "failedReason")).isEqualTo("The order is gone");
        assertThat(Rig.json(rig.field(ids.get(3), "stacktrace"))).hasSize(3);
    }

    @Test
    void aRetryWaitsForItsBackoffOrForWhatTheHandlerAsks() throws Exception {
        List<Message<byte[]>> messages = numbered(2);
        Rig.add(rig.bull.exponentialBackoff(Duration.ofHours(10)), messages);
        rig.work(job -> {
            if (job.payload().asInt() == 0) {
                throw new StackOverflowError();
            }
            throw new RetryAfterException(Duration.ofHours(2), "busy");
        });

        rig.awaitCount("delayed", 2);
        assertThat(messages)
                .map(message ->
                        Duration.ofMillis(Long.parseLong(rig.field(message.id().toString(), "delay"))))
                .satisfiesExactly(
                        backoff -> assertThat(backoff).isBetween(Duration.ofHours(8), Duration.ofHours(10)),
                        asked -> assertThat(asked).hasHours(2));
    }

    @Test
    void backoffDoublesWithinItsJitterAndNeverOverflows() {
        var random = new Random(7);
        for (int i = 0; i < 1000; i++) {
            long delay = random.nextInt(1, 100_000);
            int failures = random.nextInt(1, 20);
            long full = delay << (failures - 1);
            assertThat(new Backoff("exponential", delay, 0.5).millis(failures, random.nextDouble()))
                    .isBetween(full / 2, full);
        }
        assertThat(new Backoff("exponential", 1000, 0).millis(1_000_000, 0))
                .isEqualTo(Duration.ofDays(36_525).toMillis());
    }

    @Test
    void aResultThatIsNotJsonDoesNotRunTheJobAgain() throws Exception {
        String id = Rig.add(rig.bull, numbered(1));
        rig.work(job -> new Unwritable());
        rig.awaitCount("completed", 1);
        assertThat(rig.field(id, "returnvalue")).isEqualTo("null");
    }

    @Test
    void dataThatIsNotJsonFailsAloneAndForGood() throws Exception {
        String id = Rig.add(rig.bull, List.of(message("{broken"), message("1")));
        rig.work(job -> null);
        rig.awaitCount("completed", 1);
        rig.awaitCount("failed", 1);
        assertThat(rig.field(id, "failedReason")).contains("not valid JSON");
    }

    @Test
    void aPausedWorkerClaimsNothingUntilResumed() throws Exception {
        Rig.add(rig.bull, numbered(2));
        Workers workers = rig.start(rig.bull.workers().concurrency(1).handle(QUEUE, this::block));
        await().until(() -> started.get() == 1);

        workers.pause();
        release.countDown();

        rig.awaitCount("completed", 1);
        assertThat(rig.count("wait")).isOne();
        workers.resume();
        rig.awaitCount("completed", 2);
    }

    @Test
    void closingSavesWhatEndsInTheGraceAndHandsBackTheRestWithNoAttemptSpent() throws Exception {
        String slow = Rig.add(rig.bull.attempts(1), numbered(3));
        var interrupted = new CountDownLatch(1);
        Workers workers = rig.start(rig.bull
                .workers()
                .concurrency(2)
                .shutdownGrace(Duration.ofSeconds(2))
                .handle(QUEUE, job -> {
                    try {
                        return job.id().equals(slow) ? new CountDownLatch(1).await(1, TimeUnit.MINUTES) : block(job);
                    } catch (InterruptedException e) {
                        interrupted.countDown();
                        throw e;
                    }
                }));
        await().until(() -> started.get() == 1);

        var closer = new Thread(workers::close);
        closer.start();
        await().until(() -> closer.getState() != Thread.State.RUNNABLE);
        release.countDown();
        closer.join();

        assertThat(interrupted.await(1, TimeUnit.MINUTES)).isTrue();
        assertThat(Stream.of("completed", "wait", "active", "failed").map(rig::count))
                .containsExactly(1L, 2L, 0L, 0L);
        assertThat(rig.redis.cli("lindex", "bull:q:wait", "-1")).isEqualTo(slow);
        assertThat(rig.field(slow, "atm")).isEmpty();
    }

    @Test
    void finishedJobsGoWhenTheirTimeIsUp() throws Exception {
        rig.redis.cli("hset", "bull:q:old", "name", "q");
        rig.redis.cli(
                "zadd",
                "bull:q:completed",
                "" + Instant.now().minus(Duration.ofDays(8)).toEpochMilli(),
                "old");
        rig.redis.cli(
                "zadd",
                "bull:q:completed",
                "" + Instant.now().minus(Duration.ofDays(6)).toEpochMilli(),
                "kept");
        String id = Rig.add(rig.bull, numbered(1));
        rig.work(job -> null);
        await().untilAsserted(() -> assertThat(rig.redis.cli("zrange", "bull:q:completed", "0", "-1"))
                .isEqualTo("kept\n" + id));
        assertThat(rig.field("old", "name")).isEmpty();
    }

    @Test
    void refusesASetUpThatCannotWork() {
        JobHandler<Paid> idle = job -> null;
        var first = OutboxQueue.of("a", Paid.class);
        assertThatThrownBy(rig.bull.workers()::start).hasMessageContaining("no handler");
        assertThatThrownBy(() -> rig.bull.workers().handle(first, idle).handle(first, idle))
                .hasMessageContaining("two handlers");
        assertThatThrownBy(() -> rig.bull.workers().handle(OutboxQueue.of("a.*", Paid.class), idle))
                .hasMessageContaining("pattern");
        assertThatThrownBy(rig.bull.workers().handle(first, idle).concurrency("b", 2)::start)
                .hasMessageContaining("b has a concurrency");
        assertThatThrownBy(rig.bull.queue("one").workers().handle(first, idle).handle(QUEUE, job -> null)::start)
                .hasMessageContaining("each other's jobs");
    }

    static final class Unwritable {
        public String getValue() {
            throw new IllegalStateException("no value");
        }
    }
}
