package dev.afterword.bullmq;

import static dev.afterword.bullmq.Rig.message;
import static dev.afterword.bullmq.Rig.numbered;
import static dev.afterword.bullmq.Rig.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.destination.Sender;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DispatcherTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Test
    void aPublishedMessageIsAJobNamedAfterItsTopic() throws Exception {
        Message<byte[]> paid = published("order.paid", Map.of());
        Message<byte[]> shipped = published("order.shipped", Map.of());

        assertThat(send(rig.closing(rig.bull.open()), List.of(paid, shipped))).containsOnly(Outcome.delivered());

        assertThat(rig.redis.cli("hget", "bull:q:" + paid.id(), "name")).isEqualTo("order.paid");
        assertThat(rig.redis.cli("hget", "bull:q:" + shipped.id(), "name")).isEqualTo("order.shipped");
        assertThat(rig.redis.cli("hget", "bull:q:" + paid.id(), "opts")).contains("\"afterword-tenant\":\"acme\"");
    }

    @ParameterizedTest
    @CsvSource({"clx8a\"b,true", "42,false", "a:b,false", "wait,false", "id,false"})
    void aRowsOwnIdIsTheJobIdWhereBullMqAllowsIt(String row, boolean allowed) throws Exception {
        Message<byte[]> message = published(null, Map.of("afterword-row-id", row));

        assertThat(send(rig.closing(rig.bull.open()), message)).isEqualTo(Outcome.delivered());

        String id = allowed ? row : message.id().toString();
        assertThat(rig.redis.cli("lrange", "bull:q:wait", "0", "-1")).isEqualTo(id);
        assertThat(new ObjectMapper()
                        .readTree(rig.redis.cli("hget", "bull:q:" + id, "opts"))
                        .path("jobId")
                        .asText())
                .isEqualTo(id);
    }

    private static Message<byte[]> published(String topic, Map<String, String> headers) {
        return new Message<>(
                UUID.randomUUID(),
                "q",
                null,
                0,
                "1".getBytes(UTF_8),
                Message.JSON,
                headers,
                Instant.now(),
                1,
                false,
                topic,
                "acme");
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
    void theLargestPayloadAndHeadersReachAWorkerWhole() throws Exception {
        String payload = '"' + "x".repeat((8 << 20) - 2) + '"';
        Outbox outbox = rig.outbox();
        OutboxQueue<byte[]> queue = OutboxQueue.raw("q");
        outbox.inTransaction(tx ->
                outbox.stage(tx, queue.message(payload.getBytes(UTF_8)).withHeader("big", "é".repeat(16_382))));
        var seen = new CompletableFuture<BullJob<byte[]>>();

        outbox.relay().route(queue, rig.bull).drain();
        rig.start(rig.bull.workers().handle(queue, seen::complete));

        assertThat(seen.get().payload()).isEqualTo(payload.getBytes(UTF_8));
        assertThat(seen.get().headers()).isEqualTo(Map.of("big", "é".repeat(16_382)));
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
