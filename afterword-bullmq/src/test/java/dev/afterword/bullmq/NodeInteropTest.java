package dev.afterword.bullmq;

import static dev.afterword.bullmq.Rig.QUEUE;
import static dev.afterword.bullmq.Rig.SHORT;
import static dev.afterword.bullmq.Rig.json;
import static dev.afterword.bullmq.Rig.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.RejectedException;
import dev.afterword.RetryAfterException;
import dev.afterword.destination.Downstream;
import dev.afterword.testsupport.ChildProcess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Against the real BullMQ of each major version. */
@ParameterizedClass
@ValueSource(ints = {5, 6})
class NodeInteropTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @Parameter
    int major;

    @Test
    void aNodeWorkerRunsWhatTheRelaySendsAndBullBoardListsIt() throws Exception {
        Outbox outbox = rig.outbox();
        String trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
        UUID id = outbox.fromTransaction(tx ->
                outbox.stage(tx, QUEUE.message(json("{\"order\": \"é42\"}")).withHeader("traceparent", trace)));
        assertThat(outbox.relay().route(QUEUE, rig.bull).drain().delivered()).isOne();

        JsonNode board = rig.node(major, """
                const { createBullBoard } = require('@bull-board/api');
                const { BullMQAdapter } = require('@bull-board/api/bullMQAdapter');
                const serverAdapter = new (require('@bull-board/express').ExpressAdapter)();
                createBullBoard({ queues: [new BullMQAdapter(queue)], serverAdapter });
                const server = require('express')().use(serverAdapter.getRouter()).listen(0, '127.0.0.1');
                await require('events').once(server, 'listening');
                const list = async status => (await (await fetch(
                    `http://127.0.0.1:${server.address().port}/api/queues?activeQueue=q&status=${status}`)).json()).queues[0];

                const waiting = await list('waiting');
                const worker = work(job => [job.name, job.data.order, job.opts.headers.traceparent, job.opts.telemetry.metadata]);
                await require('events').once(worker, 'completed');
                return { waiting, completed: await list('completed') };
                """);

        assertThat(board.at("/waiting/counts/waiting").asInt()).isOne();
        assertThat(board.at("/waiting/jobs/0/id").asString()).isEqualTo(id.toString());
        assertThat(board.at("/completed/jobs/0/returnValue").valueStream().map(JsonNode::asString))
                .containsExactly("q", "é42", trace, "{\"traceparent\":\"" + trace + "\"}");
    }

    @Test
    void namesThatBullMqRefusesOrUsesItselfNeverBecomeJobIds() throws Exception {
        Outbox outbox = rig.outbox();
        List<String> names = List.of("123", "a:b", "a-b", "wait");
        List<UUID> ids = outbox.fromTransaction(tx -> outbox.stageAll(
                tx,
                names.stream()
                        .map(name -> QUEUE.message(json('"' + name + '"'))
                                .withKey(name)
                                .withDedupeKey(name))
                        .toList()));
        outbox.relay().route(QUEUE, rig.bull).drain();
        assertThat(rig.count("wait")).isEqualTo(4);

        rig.startNode(major, "work(job => job.data);");

        rig.awaitCount("completed", 4);
        assertThat(ids)
                .map(id -> json(rig.field(id.toString(), "returnvalue")).asString())
                .isEqualTo(names);
    }

    @Test
    void addingLeavesRedisAsNodeDoes() throws Exception {
        List<Message<byte[]>> messages = numbered(2);
        Rig.add(rig.bull.prefix("java"), messages.subList(0, 1));
        Rig.add(rig.bull.prefix("java").prioritized(true), messages);

        JsonNode states = rig.node(major, """
                const java = new Queue('q', { ...options, prefix: 'java' });
                const [plain] = await java.getWaiting(), [prioritized] = await java.getPrioritized();
                for (const job of [plain, prioritized, plain]) await queue.add(job.name, job.data, job.opts);
                """ + compare("[plain.id, prioritized.id]"));

        assertThat(states.get("java")).isEqualTo(states.get("bull"));
    }

    @Test
    void workingLeavesRedisAsNodeDoes() throws Exception {
        rig.start(rig.bull.prefix("java").workers().concurrency(1).handle(QUEUE, job -> {
            if (job.payload().asString().equals("never")) {
                throw new RejectedException("no");
            }
            if (job.payload().asString().equals("fails")) {
                throw new RetryAfterException(Duration.ofMillis(20), "no");
            }
            return Map.of("done", true);
        }));

        JsonNode states = rig.node(major, """
                work(job => {
                  if (job.data === 'fine') return { done: true };
                  throw job.data === 'never' ? new UnrecoverableError('no') : new Error('no');
                });
                const java = new Queue('q', { ...options, prefix: 'java' });
                const ids = ['fine', 'never', 'fails'];
                for (const each of [queue, java]) {
                  for (const jobId of ids) {
                    const job = await each.add('q', jobId, { jobId, attempts: 2, backoff: 20 });
                    while (!['completed', 'failed'].includes(await job.getState())) await new Promise(go => setTimeout(go, 5));
                  }
                }
                """ + compare("ids"));

        assertThat(states.get("java")).isEqualTo(states.get("bull"));
    }

    /** Returns the keys, jobs and events under both prefixes, less what must differ. */
    private static String compare(String ids) {
        return """
                const redis = new (require('ioredis'))(options.connection);
                const state = async base => ({
                  keys: (await redis.keys(base + '*')).map(key => key.slice(base.length))
                      .filter(key => !['id', 'marker', 'stalled'].includes(key)).sort(),
                  wait: await redis.lrange(base + 'wait', 0, -1),
                  prioritized: await redis.zrange(base + 'prioritized', 0, -1, 'WITHSCORES'),
                  jobs: await Promise.all(%s.map(async id => {
                    const job = await redis.hgetall(base + id);
                    for (const time of ['timestamp', 'processedOn', 'finishedOn']) job[time] &&= 'set';
                    return { ...job, opts: JSON.parse(job.opts), stacktrace: JSON.parse(job.stacktrace ?? '[]').length };
                  })),
                  events: (await redis.xrange(base + 'events', '-', '+')).map(([, event]) => event.join(' ').replace(/\\d{13}/, 'due')),
                });
                return { bull: await state('bull:q:'), java: await state('java:q:') };
                """.formatted(ids);
    }

    @Test
    void aJavaWorkerHonoursWhatANodeProducerAsks() throws Exception {
        ChildProcess producer = rig.startNode(major, """
                const events = new QueueEvents('q', options);
                await events.waitUntilReady();
                await queue.add('low', 1, { priority: 9, removeOnComplete: true });
                await queue.add('high', 2, { priority: 1 });
                await queue.add('plain', 3);
                console.log('added');
                while (await queue.getWorkersCount() === 0 || await queue.getCompletedCount() < 2) await new Promise(go => setTimeout(go, 5));
                const late = await queue.add('late', 4, { delay: 300, removeOnComplete: 2 });
                const result = await late.waitUntilFinished(events);
                const kept = await queue.getCompleted();
                return [result, kept[0].processedOn - kept[0].timestamp >= 300, kept.length];
                """);
        producer.awaitOutput("added");
        var names = new CopyOnWriteArrayList<String>();

        rig.start(rig.bull.workers().concurrency(1).handle(QUEUE, job -> {
            names.add(job.name());
            return job.payload().asInt() * 10;
        }));

        assertThat(Rig.result(producer)).isEqualTo(json("[40, true, 2]"));
        assertThat(names).containsExactly("plain", "high", "low", "late");
        assertThat(rig.field("1", "name")).isEmpty();
    }

    @Test
    void bothKindsOfWorkerShareAQueueAndRunEachJobOnce() throws Exception {
        // Neither kind ends a job before the other has begun one.
        rig.startNode(major, """
                const redis = new (require('ioredis'))(options.connection);
                const go = redis.blpop('java', 0);
                work(async job => { await redis.incr('runs'); await go; return 'node'; }, { concurrency: 4 });
                """);
        Rig.add(rig.bull, numbered(400));
        rig.awaitCount("active", 4);
        var java = new AtomicInteger();
        rig.start(rig.bull.workers().concurrency(4).handle(QUEUE, job -> {
            if (java.incrementAndGet() == 1) {
                rig.redis.cli("lpush", "java", "here");
            }
            Thread.sleep(1);
            return "java";
        }));

        rig.awaitCount("completed", 400);
        assertThat(java.get()).isPositive();
        assertThat(java.get() + Integer.parseInt(rig.redis.cli("get", "runs"))).isEqualTo(400);
    }

    @Test
    void aJavaWorkerRecoversTheJobOfAKilledNodeWorker() throws Exception {
        String id = Rig.add(rig.bull, numbered(1));
        ChildProcess node = rig.startNode(
                major, "work(() => new Promise(() => {}), { lockDuration: 1000, skipStalledCheck: true });");
        rig.awaitCount("active", 1);
        node.kill();

        rig.start(rig.bull.workers().stalledInterval(SHORT).handle(QUEUE, job -> "java"));

        rig.awaitCount("completed", 1);
        assertThat(rig.field(id, "stc")).isEqualTo("1");
    }

    @Test
    void aNodeWorkerRecoversTheJobOfAKilledJavaWorker() throws Exception {
        String id = Rig.add(rig.bull, numbered(1));
        ChildProcess java = rig.closing(ChildProcess.java(LocksTest.Hanging.class, rig.redis.url()));
        rig.awaitCount("active", 1);
        java.kill();

        rig.startNode(major, "work(() => 'node', { stalledInterval: 300 });");

        rig.awaitCount("completed", 1);
        assertThat(rig.field(id, "stc")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aJobAddedDuringAPauseWaitsAndIsNotLost(int backlog) throws Exception {
        ChildProcess node = rig.startNode(major, """
                for (let n = 0; n < %d; n++) await queue.add('before', n);
                await queue.pause();
                console.log('paused');
                await new (require('ioredis'))(options.connection).blpop('resume', 0);
                await queue.resume();
                """.formatted(backlog));
        node.awaitOutput("paused");
        Rig.add(rig.bull, numbered(2));
        rig.work(job -> null);
        // It waits for a marker only once a claim has found nothing.
        await().until(() -> rig.redis.cli("client", "list").contains("cmd=bzpopmin"));
        assertThat(rig.count("wait") + rig.count("paused")).isEqualTo(backlog + 2);

        rig.redis.cli("lpush", "resume", "now");

        rig.awaitCount("completed", backlog + 2);
    }

    @Test
    void aJavaWorkerKeepsToTheQueuesOwnLimits() throws Exception {
        rig.node(major, "await queue.setGlobalConcurrency(2); await queue.setGlobalRateLimit(3, 3600000);");
        Rig.add(rig.bull, numbered(6));
        var release = new CountDownLatch(1);
        rig.work(job -> release.await(1, TimeUnit.MINUTES));

        rig.awaitCount("active", 2);
        release.countDown();
        rig.awaitCount("completed", 3);
        assertThat(rig.count("wait")).isEqualTo(3);
        rig.redis.cli("del", "bull:q:limiter");
        rig.redis.cli("zadd", "bull:q:marker", "0", "0");
        rig.awaitCount("completed", 6);
    }

    @Test
    void jobsThatNeedNodeAreRefusedKeptAndCanBeReplayedToNode() throws Exception {
        rig.node(major, """
                const opts = { removeOnFail: true };
                await new FlowProducer(options).add({ name: 'parent', queueName: 'parents', children: [{ name: 'child', queueName: 'q', opts }] });
                await queue.upsertJobScheduler('yearly', { pattern: '0 0 1 1 *', immediately: true }, { opts });
                await queue.add('once', {}, { ...opts, deduplication: { id: 'same' } });
                await queue.add('odd', {}, { ...opts, attempts: 3, backoff: { type: 'mine' } });
                """);
        var runs = new AtomicInteger();
        Workers java = rig.work(job -> runs.incrementAndGet());
        rig.awaitCount("failed", 4);
        java.close();

        Downstream queue = rig.downstream();
        assertThat(runs).hasValue(0);
        assertThat(queue.failed(0, 10))
                .map(job -> job.error().replaceAll(".* uses (.*), which.*", "$1"))
                .containsExactlyInAnyOrder("flows", "job schedulers", "deduplication", "a custom backoff");
        assertThat(rig.redis.cli("exists", "bull:q:de:same")).isEqualTo("0");

        queue.replayAll(null, null, false);
        rig.startNode(major, "work(() => 'node');");
        rig.awaitCount("completed", 4);
        assertThat(rig.redis.cli("llen", "bull:parents:wait"))
                .as("the released parent")
                .isEqualTo("1");
        assertThat(rig.count("delayed")).as("the schedule's next job").isOne();
    }
}
