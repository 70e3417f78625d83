package dev.afterword.bullmq;

import static dev.afterword.bullmq.Rig.QUEUE;
import static dev.afterword.bullmq.Rig.SHORT;
import static dev.afterword.bullmq.Rig.message;
import static dev.afterword.bullmq.Rig.numbered;
import static dev.afterword.bullmq.Rig.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.RetryPolicy;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.destination.Sender;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestRedis;
import dev.afterword.testsupport.Tools;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which Redis is run, and fails. */
class ServersTest {
    @RegisterExtension
    final Rig rig = new Rig("appendonly yes", "appendfsync always");

    @Test
    void aRestartMidDrainLosesNothingAndSpendsNoAttempt() throws Exception {
        int total = 3000;
        Outbox outbox = rig.outbox();
        outbox.inTransaction(tx -> outbox.stageAll(
                tx,
                IntStream.range(0, total)
                        .mapToObj(n -> QUEUE.message(Rig.json("" + n)))
                        .toList()));
        Set<Integer> seen = ConcurrentHashMap.newKeySet();
        Workers workers = rig.start(rig.bull
                .workers()
                .lockDuration(Duration.ofSeconds(3))
                .stalledInterval(SHORT)
                .maxStalledCount(9)
                .handle(QUEUE, job -> seen.add(job.payload().asInt())));
        var slowRetry = RouteOptions.DEFAULT.withRetry(new RetryPolicy(2, Duration.ofHours(1), Duration.ofHours(1)));
        var batches = new AtomicInteger();
        Sender real = rig.closing(rig.bull.open());
        Sender crashing = batch -> {
            if (batches.incrementAndGet() == total / 2) {
                rig.redis.stop();
            }
            real.send(batch);
        };
        Relay relay = rig.closing(outbox.relay()
                .route(Route.to(QUEUE, () -> crashing).with(slowRetry))
                .start());

        await().until(() ->
                !relay.health().openBreakers().isEmpty() && !workers.problems().isEmpty());
        assertThat(batches.get()).as("sends, with the breaker open").isLessThan(total);
        rig.redis.start();

        await().until(() -> rig.redis.cli("zcard", "bull:q:completed").equals("" + total));
        assertThat(seen).hasSize(total);
        assertThat(workers.problems()).isEmpty();
    }

    @Test
    void aFailedConnectLeavesNettysThreadsRunningAndLogsNoStackTrace() throws Exception {
        rig.redis.stop();

        try (var relay = ChildProcess.java(OpensAndCloses.class, rig.redis.url())) {
            relay.awaitOutput("Done");
            assertThat(relay.output()).contains("EventLoop-").doesNotContain("Event loop shut down?", "\tat ");
        }
    }

    /** In a JVM of its own, where no other connection keeps the client's threads alive. */
    static final class OpensAndCloses {
        public static void main(String[] arguments) {
            Sender sender = BullMq.at(arguments[0]).open();
            Thread.getAllStackTraces().keySet().forEach(thread -> System.out.println(thread.getName()));
            sender.close();
            System.out.println("Done");
        }
    }

    @Test
    void opensDuringAnOutageAndSendsAfterIt() throws Exception {
        rig.redis.stop();
        Sender sender = rig.closing(rig.bull.open());
        assertThat(send(sender, numbered(3))).hasOnlyElementsOfType(Outcome.Unreachable.class);
        assertThatThrownBy(() -> sender.probe("q"))
                .hasMessageContaining(rig.redis.url())
                .hasMessageContaining("refused");
        assertThatThrownBy(() -> rig.work(job -> null)).isInstanceOf(AfterwordException.class);

        rig.redis.start();

        assertThat(send(sender, message("1"))).isEqualTo(Outcome.delivered());
    }

    @Test
    void aFrozenServerCountsAsUnreachableAndTheResendMakesNoSecondJob() throws Exception {
        Sender sender = rig.closing(rig.bull.timeout(Duration.ofSeconds(1)).open());
        Message<byte[]> first = message("1");
        await().until(() -> send(sender, first).equals(Outcome.delivered()));
        Message<byte[]> second = message("2");

        rig.redis.process().signal("STOP");
        assertThat(send(sender, second)).asString().contains("Unreachable", "timed out");
        rig.redis.process().signal("CONT");

        await().until(() -> send(sender, second).equals(Outcome.delivered()));
        assertThat(rig.count("wait")).isEqualTo(2);
    }

    @Test
    void aFullServerIsAnOutage() throws Exception {
        Sender sender = rig.closing(rig.bull.open());
        rig.redis.cli("config", "set", "maxmemory", "1");
        assertThat(send(sender, message("1"))).asString().contains("Unreachable", "OOM");
        assertThat(send(sender, message(UUID.randomUUID(), "1", 0, true)))
                .asString()
                .contains("Unreachable", "OOM");
        assertThat(rig.redis.cli("dbsize")).isEqualTo("0");
    }

    @Test
    void workersDrainAServerThatItsBacklogHasFilled() throws Exception {
        Rig.add(rig.bull, numbered(100));
        rig.redis.cli("config", "set", "maxmemory", "1");

        Workers workers = rig.work(job -> null);

        rig.awaitCount("completed", 100);
        assertThat(workers.problems()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "volatile-ttl"})
    void refusesAServerThatMayEvict(String policy) throws Exception {
        Sender earlier = rig.closing(rig.bull.open());
        rig.redis.cli("config", "set", "maxmemory-policy", policy);

        assertThatThrownBy(rig.bull::open)
                .isInstanceOf(AfterwordException.class)
                .hasMessageContainingAll(policy, "noeviction");
        assertThatThrownBy(() -> rig.work(job -> null)).hasMessageContaining(policy);
        assertThat(send(earlier, message("1"))).asString().contains("Unreachable", policy);
    }

    @Test
    void logsInWithAPasswordOrAUserAndShowsNeither() throws Exception {
        TestRedis locked =
                rig.closing(new TestRedis("requirepass s3cret", "user app on >p@ss/word ~bull:* +@all -@admin"));
        String address = "@127.0.0.1:" + locked.port();

        roundTrip(BullMq.at("redis://:s3cret" + address));
        roundTrip(BullMq.at("redis://app:p%40ss%2Fword" + address + "/3"));

        assertThat(send(rig.closing(BullMq.at("redis://:wrong-s3cret" + address).open()), message("1")))
                .asString()
                .contains("Unreachable", "WRONGPASS")
                .doesNotContain("s3cret");
    }

    @Test
    void speaksTlsOnlyToAServerThatItTrustsUnderThatName(@TempDir Path folder) throws Exception {
        Path certificate = folder.resolve("redis.pem");
        Path key = folder.resolve("redis.key");
        var openssl = new ProcessBuilder(
                Tools.require("openssl").toString(),
                "req",
                "-x509",
                "-newkey",
                "rsa:2048",
                "-nodes",
                "-subj",
                "/CN=test",
                "-addext",
                "subjectAltName=IP:127.0.0.1",
                "-keyout",
                key.toString(),
                "-out",
                certificate.toString());
        assertThat(rig.closing(new ChildProcess(openssl)).process().waitFor()).isZero();
        TestRedis secure = rig.closing(new TestRedis(
                "port 0",
                "tls-port $PORT",
                "tls-auth-clients no",
                "tls-cert-file " + certificate,
                "tls-key-file " + key));
        BullMq bull = BullMq.at("rediss://127.0.0.1:" + secure.port());

        roundTrip(bull.trusting(certificate));

        assertThat(send(rig.closing(bull.open()), message("1")))
                .asString()
                .contains("Unreachable", "certification path");
        BullMq misnamed = BullMq.at("rediss://localhost:" + secure.port()).trusting(certificate);
        assertThat(send(rig.closing(misnamed.open()), message("1")))
                .asString()
                .contains("Unreachable", "localhost found");
    }

    @Test
    void followsSentinelToTheNewMaster() throws Exception {
        rig.redis.cli("config", "set", "repl-diskless-sync-delay", "0");
        TestRedis replica = rig.closing(new TestRedis("replicaof 127.0.0.1 " + rig.redis.port()));
        await().until(() -> replica.cli("info", "replication").contains("master_link_status:up"));
        TestRedis sentinel = rig.closing(
                new TestRedis("requirepass watch", "sentinel monitor main 127.0.0.1 " + rig.redis.port() + " 1"));
        BullMq bull = BullMq.at("redis-sentinel://127.0.0.1:" + sentinel.port() + "#main")
                .sentinelPassword("watch");
        Sender sender = rig.closing(bull.open());
        rig.start(bull.workers().handle(QUEUE, job -> null));
        assertThat(send(sender, message("1"))).isEqualTo(Outcome.delivered());
        await().until(() -> replica.cli("zcard", "bull:q:completed").equals("1"));

        await().until(() ->
                sentinel.cli("-a", "watch", "sentinel", "failover", "main").endsWith("OK"));
        await().until(() -> replica.cli("role").startsWith("master"));
        rig.redis.stop();

        Message<byte[]> second = message("2");
        await().until(() -> send(sender, second).equals(Outcome.delivered()));
        await().until(() -> replica.cli("zcard", "bull:q:completed").equals("2"));
    }

    @Test
    void inAClusterItNeedsAHashTagAndFindsTheQueuesNode() throws Exception {
        TestRedis seed = clusterNode(0, 0, Tools.freePort());
        int bus = Tools.freePort();
        TestRedis owner = clusterNode(1, 16_383, bus);
        seed.cli("cluster", "meet", "127.0.0.1", "" + owner.port(), "" + bus);
        await().until(() -> Stream.of(seed, owner)
                .allMatch(node -> node.cli("cluster", "info").contains("cluster_state:ok")));
        BullMq bull = BullMq.at(seed.url());

        assertThatThrownBy(bull.queue("q")::open).hasMessageContaining("needs a hash tag");
        assertThat(send(rig.closing(bull.open()), message("1"))).asString().contains("Unreachable", "needs a hash tag");
        roundTrip(bull.queue("{q}"));
        rig.redis.stop();
        roundTrip(BullMq.at(rig.redis.url() + ",127.0.0.1:" + seed.port()).queue("{q}"));

        Rig.add(bull.prefix("{bull}"), numbered(1));
        rig.startNode(6, owner, "{bull}", "work(() => 'node');");
        await().until(() -> owner.cli("zcard", "{bull}:q:completed").equals("1"));
    }

    @Test
    void severalServersThatAreNoClusterAreAnOutageThatSaysSo() throws Exception {
        TestRedis other = rig.closing(new TestRedis());
        Sender sender = rig.closing(
                BullMq.at(rig.redis.url() + ",127.0.0.1:" + other.port()).open());

        assertThat(send(sender, message("1"))).asString().contains("Unreachable", "cluster support disabled");
    }

    private TestRedis clusterNode(int firstSlot, int lastSlot, int bus) {
        TestRedis node = rig.closing(new TestRedis("cluster-enabled yes", "cluster-port " + bus));
        node.cli("cluster", "addslotsrange", "" + firstSlot, "" + lastSlot);
        return node;
    }

    private void roundTrip(BullMq bull) throws Exception {
        var ran = new CopyOnWriteArrayList<String>();
        try (Workers workers =
                bull.workers().handle(QUEUE, job -> ran.add(job.id())).start()) {
            String id = Rig.add(bull, numbered(1));
            await().until(() -> ran.contains(id));
            assertThat(workers.problems()).isEmpty();
        }
    }
}
