package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Node;
import dev.afterword.testsupport.PgBouncer;
import dev.afterword.testsupport.TestRedis;
import dev.afterword.testsupport.TestTls;
import dev.afterword.testsupport.Tools;
import dev.afterword.webhook.WebhookSecret;
import dev.afterword.webhook.WebhookVerifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class RelayServiceTest extends WithCli {
    private static final String LONG_LEASE_ONE_ATTEMPT = """
            lease: 1h
            shutdown-grace: %s
            queues: {q: {webhook: {url: "%s", timeout: 1h}, concurrency: 4, retry: {attempts: 1}}}
            """;

    @Test
    void aStopLetsAttemptsFinishHandsTheRestBackAndExitsWithZero() throws Exception {
        Receiver receiver = receiver();
        receiver.gate = new CompletableFuture<>();
        stage("q", "1\n".repeat(100));
        ChildProcess relay = relay(LONG_LEASE_ONE_ATTEMPT, "5m", receiver.url());
        await().until(() -> receiver.requests.size() == 4);

        relay.signal("TERM");
        relay.awaitOutput("Stopping");
        awaitCount("pending", 96);
        receiver.gate.complete(null);

        assertThat(relay.process().waitFor()).isZero();
        assertThat(count("completed")).isEqualTo(4);
        assertThat(database.count("select sum(attempts) from afterword.messages where status = 'pending'"))
                .isZero();

        relay(LONG_LEASE_ONE_ATTEMPT, "20s", receiver.url());
        awaitCount("completed", 100);
        assertThat(receiver.requests).hasSize(100);
    }

    @Test
    void aStopEndsAfterItsGraceAndSpendsNoAttemptOnWhatItCutOff() throws Exception {
        Receiver hung = receiver();
        hung.gate = new CompletableFuture<>();
        stage("q", "1\n".repeat(100));
        ChildProcess relay = relay(LONG_LEASE_ONE_ATTEMPT, "200ms", hung.url());
        await().until(() -> hung.requests.size() == 4);

        relay.signal("TERM");
        assertThat(relay.process().waitFor()).isZero();

        relay(LONG_LEASE_ONE_ATTEMPT, "20s", receiver().url());
        awaitCount("completed", 100);
    }

    @Test
    void queuesAndSecretsAreReloadedAndABadFileChangesNothing() throws Exception {
        Receiver receiver = receiver();
        Path secret = Files.writeString(folder.resolve("secret"), WebhookSecret.generate());
        String yaml = "{defaults: {webhook: {url: '%s', secret: '${file:secret}'}}, queues: {%s}}";
        ChildProcess relay = relay(yaml, receiver.url(), "old: {}");

        config(yaml, receiver.url(), "new: {concurency: 1}");
        relay.signal("HUP");
        relay.awaitOutput("the old ones stay");
        stage("old", "\"first\"");
        receiver.awaitRequest("first");

        config(yaml, receiver.url(), "new: {}");
        relay.awaitOutput("2 routes changed");
        String rotated = WebhookSecret.generate();
        Files.writeString(secret, rotated + "\n");
        relay.awaitOutput("1 route changed");
        stage("old", "\"left\"");
        String id = stage("new", "\"second\"");

        var request = receiver.awaitRequest("second");
        assertThat(WebhookVerifier.of(rotated)
                        .verify(request.headers()::getFirst, request.body().getBytes(UTF_8)))
                .isEqualTo(id);
        awaitCount("completed", 2);
        assertThat(database.column("select queue from afterword.messages where status = 'pending'"))
                .containsExactly("old");
        assertThat(relay.output()).doesNotContain(rotated);
    }

    @Test
    void onceDeliversWhatIsDueAndFailsIfADestinationIsDown() throws Exception {
        Receiver receiver = receiver();
        stage("q", "1\n2");
        database.execute("select afterword.stage('q', '3', deliver_at => now() + interval '1 day')");
        String yaml = "queues: {q: {webhook: {url: '%s'}}}";

        ChildProcess fine = service("relay", "--once", "--config", config(yaml, receiver.url()));
        assertThat(fine.process().waitFor()).as(fine.output()).isZero();
        assertThat(fine.output()).contains("2 delivered, 0 to be retried, 0 dead");
        assertThat(count("completed")).isEqualTo(2);

        stage("q", "4");
        ChildProcess down =
                service("relay", "--once", "--config", config(yaml, "http://127.0.0.1:" + Tools.freePort()));
        assertThat(down.process().waitFor()).isOne();
        assertThat(down.output()).contains("The messages of q wait. Cannot reach");
    }

    @Test
    void onlyARunningRelayNeedsTheSecrets() throws Exception {
        stage("a", "1");
        String file = config("""
                http: {token: "${file:token}"}
                queues:
                  a: {bullmq: {url: "${REDIS}"}}
                  b: {sqs: {queue-url: "${QUEUE}"}}
                """);

        assertThat(cli("relay", "--check", "--config", file).ok().err())
                .contains("REDIS is not set", "QUEUE is not set");
        assertThat(cli("status", "--config", file).ok().err()).contains("queues.a.bullmq.url");
        assertThat(cli("doctor", "--config", file).out()).contains("REDIS is not set");
        assertThat(cli("relay", "--config", file).exit()).isEqualTo(2);
    }

    @Test
    void aRouteStartsAgainWhenItsCertificatesChange() throws Exception {
        TestTls.selfSigned(folder);
        KeyStore keys =
                KeyStore.getInstance(folder.resolve(TestTls.KEY_STORE).toFile(), TestTls.PASSWORD.toCharArray());
        byte[] certificate = keys.getCertificate(keys.aliases().nextElement()).getEncoded();
        String pem = "-----BEGIN CERTIFICATE-----\n" + Base64.getMimeEncoder().encodeToString(certificate)
                + "\n-----END CERTIFICATE-----\n";
        Path trusted = Files.writeString(folder.resolve("ca.pem"), pem);
        ChildProcess relay = relay(
                "queues: {a: {webhook: {url: '%s', ca-file: ca.pem}}, b: {webhook: {url: '%1$s'}}}",
                receiver().url());

        Files.writeString(trusted, pem + pem);

        relay.awaitOutput("1 route changed");
    }

    @Test
    void aQueueIsSubscribedToItsTopicsAtTheStartAndOnAReload() throws Exception {
        Receiver receiver = receiver();
        String yaml = "queues: {email: {topics: [%s], webhook: {url: '%s'}}}";
        ChildProcess relay = relay(yaml, "order.*", receiver.url());

        database.execute("select afterword.publish('user.joined', '1'), afterword.publish('order.paid', '2')");
        assertThat(receiver.awaitRequest("2").headers().getFirst("afterword-topic"))
                .isEqualTo("order.paid");

        config(yaml, "order.*, user.*", receiver.url());
        relay.awaitOutput("1 route changed");
        database.execute("select afterword.publish('user.joined', '3')");
        receiver.awaitRequest("3");
        assertThat(receiver.requests).hasSize(2);
    }

    @Test
    void aPatternIsNeverGivenTheBacklogOfAQueueThatHasItsOwnRoute() throws Exception {
        Receiver receiver = receiver();
        IntStream.range(0, 30).forEach(n -> stage("p." + n, "1"));
        String own = IntStream.range(0, 30).mapToObj(n -> "p." + n + ": {}").collect(Collectors.joining(","));

        relay(
                "{defaults: {webhook: {url: '%s/own'}}, queues: {'*': {webhook: {url: '%1$s/any'}}, %s}}",
                receiver.url(), own);

        awaitCount("completed", 30);
        assertThat(receiver.requests).extracting(Receiver.Request::path).containsOnly("/own");
    }

    @Test
    void webhookSettingsReachTheRequestAndLogsAreJson() throws Exception {
        Receiver receiver = receiver();
        receiver.status = 409;
        String id = stage("q", "1");
        String failing = stage("strict", "2");
        ChildProcess relay = service("relay", "--log-format", "json", "--config", config("""
                queues:
                  strict: {webhook: {url: "%s"}, retry: {attempts: 1}}
                  q:
                    webhook:
                      url: %1$s
                      headers: {X-Shop: main}
                      basic-auth: {user: key}
                      idempotency-header: X-Idempotency-Key
                      delivered-on: 409
                      cloud-events: /shop
                """, receiver.url()));

        awaitCount("completed", 1);
        assertThat(List.of("X-Shop", "Authorization", "X-Idempotency-Key", "ce-source"))
                .map(receiver.awaitRequest("1").headers()::getFirst)
                .containsExactly("main", "Basic a2V5Og==", id, "/shop");
        relay.awaitOutput("dead letter");
        assertThat(relay.output().lines().map(line -> JsonMapper.shared().readTree(line)))
                .anySatisfy(line -> {
                    assertThat(line.get("level").asString()).isEqualTo("WARN");
                    assertThat(line.get("message").asString()).contains(failing);
                });
    }

    @Test
    void everythingWorksThroughPgBouncerWithAPlainUrl() throws Exception {
        var bouncer = database.closing(new PgBouncer(database.port(), "postgres"));
        environment.put("AFTERWORD_URL", bouncer.url(database.name()).replaceFirst("&?prepareThreshold=0", ""));
        Receiver receiver = receiver();
        cli("migrate").ok();
        ChildProcess relay = relay("queues: {q: {webhook: {url: '%s'}}}", receiver.url());

        for (int round = 1; round <= 12; round++) {
            stage("q", "1\n".repeat(10));
            awaitCount("completed", round * 10L);
        }

        cli("status", "--max-dead", "0").ok();
        assertThat(receiver.requests).hasSize(120);
        assertThat(relay.output()).doesNotContain("WARN", "ERROR");
    }

    @Test
    void aFrozenOrFailingBullMqWorkerShowsAndItsJobsCanBeReplayed() throws Exception {
        var redis = database.closing(new TestRedis());
        String id = stage("q", "{}");
        relay("queues: {q: {bullmq: {url: '%s', queue: jobs, attempts: 1}}}", redis.url());
        String config = folder.resolve("relay.yaml").toString();
        awaitCount("completed", 1);

        cli("status", "--max-lag", "1ms").ok();
        assertThat(cli("status", "--config", config, "--max-lag", "1ms").err()).contains("q has a job that has waited");

        ChildProcess worker = database.closing(Node.start("""
                const {Worker} = require(process.argv[1]);
                let runs = 0;
                new Worker('jobs', async job => {
                  if (++runs === 1) throw new Error('no toner');
                  console.log('ran ' + job.id);
                }, {connection: {host: '127.0.0.1', port: Number(process.argv[2])}});
                """, Node.bullmq(5), String.valueOf(redis.port())));
        await().untilAsserted(
                        () -> assertThat(cli("dead", "--config", config).out()).contains(id, "no toner"));
        assertThat(cli("status", "--config", config, "--max-dead", "0").exit()).isEqualTo(1);
        assertThat(cli("replay", id, "--config", config).ok().out()).contains("1 failed job");
        worker.awaitOutput("ran " + id);

        redis.stop();
        assertThat(cli("status", "--config", config, "--max-dead", "0").err()).contains("cannot be checked");
        assertThat(cli("doctor", "--config", config).exit()).isEqualTo(1);
    }

    @Test
    void capturedRowsAreDeliveredAndOneCommandRemovesTheSlot() throws Exception {
        database.execute(
                "create table events (id uuid primary key default gen_random_uuid(), topic text, payload jsonb)");
        Receiver receiver = receiver();
        ChildProcess relay = relay("""
                capture: {table: events, queue-column: topic, key-column: none, type-column: none}
                queues: {q: {webhook: {url: "%s"}}}
                """, receiver.url());

        database.execute("insert into events (topic, payload) values ('q', '\"captured\"')");
        receiver.awaitRequest("captured");
        assertThat(cli("status").ok().out()).contains("Capture slot");
        relay.signal("TERM");
        assertThat(relay.process().waitFor()).isZero();

        assertThat(cli(
                                "capture",
                                "remove",
                                "--config",
                                folder.resolve("relay.yaml").toString())
                        .ok()
                        .out())
                .contains("Removed");
        assertThat(database.count("select count(*) from pg_replication_slots where database = current_database()"))
                .isZero();
        assertThat(database.count("select count(*) from pg_publication")).isZero();
    }

    @Test
    void aRelayOnADatabaseThatIsNotMigratedSaysSoAndEnds() throws Exception {
        ChildProcess relay = service(
                "relay",
                "--schema",
                "other",
                "--config",
                config("queues: {q: {webhook: {url: '%s'}}}", receiver().url()));

        assertThat(relay.process().waitFor()).isEqualTo(1);
        assertThat(relay.output()).contains("migrate").doesNotContain("Exception");
    }

    @Test
    void aWatchPrintsAgainAsThingsChange() throws Exception {
        ChildProcess watch = service("status", "--watch", "100ms");
        watch.awaitOutput("No queue");

        stage("arrived", "1");

        watch.awaitOutput("arrived");
    }
}
