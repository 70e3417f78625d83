package dev.afterword.bullmq;

import static dev.afterword.bullmq.Rig.message;
import static dev.afterword.bullmq.Rig.numbered;
import static dev.afterword.bullmq.Rig.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.RejectedException;
import dev.afterword.destination.Sender;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DispatcherTest {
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
    void aHigherPriorityRunsFirstWhenAskedFor() throws Exception {
        List<Integer> priorities = List.of(0, -5, Integer.MAX_VALUE, 7, Integer.MIN_VALUE, 1);
        Rig.add(
                rig.bull.prioritized(true),
                priorities.stream()
                        .map(p -> message(UUID.randomUUID(), "" + p, p, false))
                        .toList());
        var order = new CopyOnWriteArrayList<Integer>();

        rig.start(rig.bull
                .workers()
                .concurrency(1)
                .handle(Rig.QUEUE, job -> order.add(job.payload().asInt())));

        rig.awaitCount("completed", priorities.size());
        assertThat(order).containsExactly(Integer.MAX_VALUE, 7, 1, 0, -5, Integer.MIN_VALUE);
    }

    @Test
    void aQueueSetsItsJobsNamesAndOptions() throws Exception {
        BullMq bull = rig.bull
                .prefix("shop")
                .queue("mail room")
                .jobName("receipt")
                .attempts(3)
                .fixedBackoff(Duration.ofSeconds(2))
                .keepCompleted(Duration.ofHours(1))
                .keepFailed(Duration.ofDays(1));

        String id = Rig.add(bull, List.of(message("{\"a\":  1.10, \"é\": 9007199254740993}")));

        String job = "shop:mail room:" + id;
        assertThat(rig.redis.cli("hget", job, "name")).isEqualTo("receipt");
        assertThat(rig.redis.cli("hget", job, "data")).isEqualTo("{\"a\":  1.10, \"é\": 9007199254740993}");
        assertThat(Rig.json(rig.redis.cli("hget", job, "opts"))).isEqualTo(Rig.json("""
                {"jobId": "%s", "attempts": 3, "backoff": {"type": "fixed", "delay": 2000, "jitter": 0.2},
                 "removeOnComplete": {"age": 3600}, "removeOnFail": {"age": 86400}}""".formatted(id)));
    }

    @Test
    void aBatchIsOneScriptCallAndALargeOneIsSplit() throws Exception {
        Sender sender = rig.closing(rig.bull.open());
        send(sender, numbered(1));
        rig.redis.cli("config", "resetstat");
        send(sender, numbered(500));
        assertThat(rig.redis.cli("info", "commandstats")).contains("cmdstat_evalsha:calls=1,");

        assertThat(send(sender, numbered(10_000))).containsOnly(Outcome.delivered());
        assertThat(rig.count("wait")).isEqualTo(10_501);
    }

    @Test
    void loadsItsScriptAgainAfterAFlush() throws Exception {
        Sender sender = rig.closing(rig.bull.open());
        send(sender, message("1"));
        rig.redis.cli("script", "flush");
        assertThat(send(sender, message("2"))).isEqualTo(Outcome.delivered());
        assertThat(rig.count("wait")).isEqualTo(2);
    }

    @Test
    void rejectsOnlyWhatCannotBeAJob() throws Exception {
        Sender sender = rig.closing(rig.bull.open());

        List<Outcome> outcomes =
                send(sender, List.of(raw("q", "%PDF"), raw("q", ""), raw("q", "{} {}"), raw("q", "{}")));

        assertThat(outcomes.subList(0, 3))
                .containsOnly(Outcome.rejected("A BullMQ job's data must be JSON, but this is text/plain"));
        assertThat(outcomes.get(3)).isEqualTo(Outcome.delivered());
        assertThat(send(sender, raw("a:b", "{}"))).asString().contains("Rejected", "no colon", "'a:b'");
        assertThat(rig.count("wait")).isOne();
    }

    @Test
    void aScriptThatFailsLeavesNoJobThatWouldPassForADuplicate() throws Exception {
        Sender sender = rig.closing(rig.bull.open());
        Message<byte[]> message = message("1");
        rig.redis.cli("set", "bull:q:wait", "not a list");
        assertThat(send(sender, message)).asString().contains("Unreachable", "WRONGTYPE");

        rig.redis.cli("del", "bull:q:wait");
        assertThat(send(sender, message)).isEqualTo(Outcome.delivered());
        assertThat(rig.count("wait")).isOne();
    }

    @Test
    void refusesBadSettingsAtOnce() {
        assertThatThrownBy(() -> rig.bull.attempts(0)).hasMessageContaining("attempts must be from 1");
        assertThatThrownBy(() -> rig.bull.keepCompleted(Duration.ZERO)).hasMessageContaining("from 1s");
        assertThatThrownBy(() -> rig.bull.queue("a:b")).hasMessageContaining("no colon");
        assertThatThrownBy(() -> rig.bull.prefix(" ")).hasMessageContaining("The prefix");
        assertThatThrownBy(() -> rig.bull.trusting(Path.of("ca.pem"))).hasMessageContaining("asks for no TLS");
        assertThatThrownBy(() -> BullMq.at("rediss://localhost").trusting(Path.of("pom.xml")))
                .hasMessageContaining("No certificate can be read from pom.xml");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "http://:secret@localhost",
                "redis://:secret#x@localhost",
                "redis://:secret x@localhost",
                "redis://:secret@localhost/db",
                "redis-sentinel://secret@localhost:26379",
                "redis://:secret@localhost:port"
            })
    void aBadUrlIsRefusedWithoutShowingIt(String url) {
        assertThatThrownBy(() -> BullMq.at(url))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith("The Redis URL")
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }

    @Test
    void aUrlMayBeTypedLooselyAndNeverShowsItsPassword() {
        assertThat(BullMq.at(" REDIS://app:secret@my_redis:6380/2\r\n"))
                .hasToString("BullMQ on redis://my_redis:6380/2");
    }

    private static Message<byte[]> raw(String queue, String text) {
        return new Message<>(
                UUID.randomUUID(),
                queue,
                null,
                0,
                text.getBytes(UTF_8),
                "text/plain",
                Map.of(),
                Instant.now(),
                1,
                false);
    }
}
