package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Draft;
import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.RateLimit;
import dev.afterword.Relay;
import dev.afterword.RetryPolicy;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.Topic;
import dev.afterword.admin.Erasure;
import dev.afterword.admin.Status;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every host resolves to loopback here, and only the test's own receiver is ever connected to. */
class EndpointsTest {
    private static final String KEY = Base64.getEncoder().encodeToString(new byte[32]);
    private static final String NEW_KEY =
            Base64.getEncoder().encodeToString("k".repeat(32).getBytes(UTF_8));
    private static final RouteOptions QUICK =
            RouteOptions.DEFAULT.withRetry(new RetryPolicy(2, Duration.ofMillis(20), Duration.ofMillis(20)));

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    private final Outbox outbox =
            Outbox.builder(db.dataSource()).schema("Shop outbox").build();
    private final Endpoints endpoints = builder(KEY).build();
    private Receiver receiver;

    @BeforeEach
    void start() throws IOException {
        outbox.migrate();
        receiver = db.closing(new Receiver());
    }

    private EndpointsBuilder builder(String... keys) {
        return Endpoints.builder(outbox, keys).allow("127.0.0.1/32");
    }

    private Relay serve(Endpoints served) {
        return db.closing(
                served.servedBy(outbox.relay()).shutdownGrace(Duration.ZERO).start());
    }

    private Endpoint endpoint(String name, String tenant) {
        return Endpoint.of(name, tenant, receiver.url() + "/" + name, "order.*");
    }

    private String add(Endpoint endpoint) {
        return outbox.fromTransaction(tx -> endpoints.add(tx, endpoint));
    }

    private UUID publish(String topic, String tenant, int payload) {
        Draft draft = Topic.of(topic, Integer.class)
                .message(payload)
                .withHeader("X-Internal", "a")
                .withHeader("X-Public", "b");
        return outbox.fromTransaction(tx -> outbox.publish(tx, tenant == null ? draft : draft.withTenant(tenant)));
    }

    private List<String> received() {
        return receiver.requests.stream()
                .map(request -> request.line().split(" ")[1] + " " + new String(request.body(), UTF_8))
                .toList();
    }

    private void awaitReceived(String... expected) {
        await().untilAsserted(() -> assertThat(received()).containsExactlyInAnyOrder(expected));
    }

    private void verify(String secret) throws Exception {
        new com.standardwebhooks.Webhook(secret)
                .verify(
                        new String(receiver.last().body(), UTF_8),
                        receiver.last().headers());
    }

    private Status.QueueStatus queue(String name) {
        return outbox.admin().status().queue("endpoint." + name).orElseThrow();
    }

    @Test
    void aMessageReachesOnlyItsTenantsMatchingEndpoints() throws Exception {
        serve(builder(KEY).forwardHeaders("x-public").build());
        String secret = add(endpoint("a", "acme").withHeaders(Map.of("Authorization", "Bearer hidden-token")));
        add(endpoint("b", "bolt"));

        publish("order.paid", null, 1);
        publish("user.joined", "acme", 2);
        outbox.inTransaction(tx -> outbox.stage(
                tx, OutboxQueue.of("endpoint.a", Integer.class).message(3).withTenant("bolt")));
        publish("order.paid", "acme", 4);

        await().until(() -> queue("a").dead() == 1);
        awaitReceived("/a 4");
        verify(secret);
        assertThat(receiver.last().headers())
                .containsKeys("x-public", "authorization")
                .doesNotContainKey("x-internal");
        assertThat(db.column("select encode(encrypted, 'escape') from \"Shop outbox\".endpoint")
                        .toString())
                .doesNotContain(secret.substring(6), "hidden-token", "127.0.0.1");
    }

    @Test
    void aChangeJoinsTheTransactionAndARunningRelayFollowsIt() throws Exception {
        serve(endpoints);
        try (var tx = db.begin()) {
            endpoints.add(tx, endpoint("undone", "acme"));
            tx.rollback();
        }
        String old = add(endpoint("a", "acme"));
        publish("order.paid", "acme", 1);
        awaitReceived("/a 1");

        String rotated = outbox.fromTransaction(tx -> {
            endpoints.update(tx, "a", a -> a.withUrl(receiver.url() + "/new").withTopics(List.of("user.*")));
            return endpoints.rotate(tx, "a", Duration.ofHours(1));
        });

        publish("order.paid", "acme", 2);
        await().pollInterval(Duration.ofMillis(300))
                .until(() ->
                        publish("user.joined", "acme", 3) != null && received().contains("/new 3"));
        verify(old);
        verify(rotated);
        assertThat(received()).noneMatch(request -> request.endsWith(" 2"));
        assertThat(endpoints.find("undone")).isEmpty();
    }

    @Test
    void afterTheOverlapOnlyTheNewSecretSigns() throws Exception {
        String old = add(endpoint("a", "acme"));
        String rotated = outbox.fromTransaction(tx -> endpoints.rotate(tx, "a", Duration.ZERO));
        receiver.answer(Receiver.reply(202, "thanks".getBytes(UTF_8)));

        Endpoint.Attempt reply = endpoints.test("a");

        assertThat(List.of(reply.delivered(), reply.status(), reply.snippet())).containsExactly(true, 202, "thanks");
        verify(rotated);
        assertThatThrownBy(() -> verify(old)).hasMessageContaining("signature");
    }

    @Test
    void a410DisablesItTellsTheApplicationAndEnablingRecoversWhatItMissed() {
        var told = new CopyOnWriteArrayList<Endpoint.Disabled>();
        Instant began = Instant.now().minusSeconds(60);
        db.closing(builder(KEY)
                .options(QUICK.withRetry(new RetryPolicy(1, Duration.ofSeconds(1), Duration.ofSeconds(1))))
                .build()
                .servedBy(outbox.relay())
                .route(Route.to(
                                OutboxQueue.of("notices", Endpoint.Disabled.class),
                                (Message<Endpoint.Disabled> message) -> told.add(message.payload()))
                        .subscribedTo(Endpoints.DISABLED.name()))
                .start());
        add(endpoint("a", "acme"));
        receiver.answer(Receiver.status(410));

        publish("order.paid", "acme", 1);
        await().until(() -> !told.isEmpty() && queue("a").dead() == 1);
        publish("order.paid", "acme", 2);
        assertThat(told).containsExactly(new Endpoint.Disabled("a", "acme", "It answered 410 Gone"));

        receiver.answer(Receiver.status(200));
        outbox.inTransaction(tx -> endpoints.enable(tx, "a", began));

        awaitReceived("/a 1", "/a 1", "/a 2");
    }

    @Test
    void longFailureDisablesItAndIsNotTheOperatorsLagWhileARelayRuns() {
        add(endpoint("a", "acme"));
        receiver.answer(Receiver.status(500));
        publish("order.paid", "acme", 1);
        var manyAttempts =
                RouteOptions.DEFAULT.withRetry(new RetryPolicy(1000, Duration.ofMillis(100), Duration.ofMillis(100)));
        Relay relay = serve(builder(KEY)
                .options(manyAttempts)
                .disableAfter(Duration.ofSeconds(1))
                .build());

        await().until(() -> endpoints.find("a").orElseThrow().disabledBecause() != null
                && queue("a").served());

        assertThat(queue("a").lag()).isPositive();
        assertThat(outbox.admin().status().lag()).isZero();
        assertThat(outbox.admin().status().watchedQueues())
                .extracting(Status.QueueStatus::name)
                .containsExactly("endpoint.*");
        relay.close();
        await().until(() -> !outbox.admin().status().lag().isZero());
    }

    @Test
    void aRemovedEndpointsBacklogNeverReachesTheNextOneOfThatName() {
        add(endpoint("a", "acme"));
        UUID old = publish("order.paid", "acme", 1);
        outbox.inTransaction(tx -> endpoints.remove(tx, "a"));
        add(endpoint("a", "bolt"));
        publish("order.paid", "bolt", 2);

        serve(endpoints);

        await().until(() -> db.column("select status from \"Shop outbox\".messages where id = ?", old)
                .equals(List.of("cancelled")));
        awaitReceived("/a 2");
    }

    @Test
    void aTenantSeesAndResendsOnlyItsOwnAndErasureReachesTheLog() {
        serve(builder(KEY).options(QUICK).build());
        add(endpoint("a", "acme"));
        add(endpoint("b", "bolt"));
        receiver.answer(Receiver.reply(500, "broken".getBytes(UTF_8)));
        UUID id = publish("order.paid", "acme", 1);
        Endpoints acme = endpoints.ofTenant("acme");
        Endpoints bolt = endpoints.ofTenant("bolt");
        await().until(() -> queue("a").dead() == 1);
        receiver.answer(Receiver.status(204));

        assertThat(bolt.sendAgain("b", id)).isFalse();
        assertThatThrownBy(() -> bolt.sendAgain("a", id)).hasMessageContaining("no endpoint");
        assertThatThrownBy(() -> outbox.inTransaction(tx -> bolt.remove(tx, "a")))
                .hasMessageContaining("no endpoint");
        assertThatThrownBy(() -> outbox.inTransaction(tx -> bolt.add(tx, endpoint("c", "acme"))))
                .hasMessageContaining("Only the tenant");
        assertThat(acme.sendAgain("a", id)).isTrue();

        await().until(() -> acme.attempts(null, null, 10).size() == 3);
        List<Endpoint.Attempt> newest = acme.attempts("a", null, 2);
        assertThat(newest).extracting(one -> one.status() + " " + one.snippet()).containsExactly("204 ", "500 broken");
        assertThat(acme.attempts("a", newest.get(1).id(), 2))
                .extracting(Endpoint.Attempt::number)
                .containsExactly(1);
        assertThat(bolt.attempts("a", null, 10)).isEmpty();
        assertThat(bolt.list("", 10))
                .extracting(state -> state.endpoint().name())
                .containsExactly("b");

        outbox.admin().erase(Erasure.ofTenant("acme"));
        assertThat(acme.attempts(null, null, 10)).isEmpty();
    }

    @Test
    void aNameThatTurnsInwardAfterItsRegistrationIsNotConnectedTo() throws Exception {
        var resolves = new AtomicBoolean();
        Endpoints strict = Endpoints.builder(outbox, KEY)
                .policy(new AddressPolicy(List.of(), host -> {
                    if (!resolves.get()) {
                        throw new java.net.UnknownHostException(host);
                    }
                    return new InetAddress[] {InetAddress.getLoopbackAddress()};
                }))
                .build();
        outbox.inTransaction(tx -> strict.add(tx, endpoint("a", "acme")));
        resolves.set(true);
        // An operator's own route has a pooled connection to the same host and port.
        db.closing(strict.servedBy(outbox.relay())
                .route(OutboxQueue.raw("trusted"), Webhook.to(receiver.url() + "/trusted"))
                .start());
        outbox.inTransaction(tx -> outbox.stage(tx, OutboxQueue.of("trusted", Integer.class), 1));
        awaitReceived("/trusted 1");

        publish("order.paid", "acme", 2);

        await().until(() -> !strict.attempts("a", null, 1).isEmpty());
        assertThat(strict.attempts("a", null, 1).get(0).snippet()).contains("not a public address");
        assertThat(strict.test("a").snippet()).contains("not a public address");
        assertThatThrownBy(() -> outbox.inTransaction(tx -> strict.add(tx, endpoint("b", "acme"))))
                .hasMessageContaining("not a public address");
        assertThat(received()).containsExactly("/trusted 1");
    }

    @Test
    void aRelayThatStartsWithANewKeyEncryptsEverythingAnew() {
        add(endpoint("a", "acme"));
        assertThatThrownBy(() -> builder(NEW_KEY).build().find("a")).hasMessageContaining("key that is not among");

        serve(builder(NEW_KEY, KEY).build()).close();

        publish("order.paid", "acme", 1);
        builder(NEW_KEY).build().servedBy(outbox.relay()).drain();
        assertThat(received()).containsExactly("/a 1");
        assertThat(endpoints.attempts("a", null, 10)).hasSize(1);
    }

    @Test
    void anEndpointsRateHoldsOnlyItBack() {
        add(endpoint("slow", "acme").withRate(RateLimit.of(1, Duration.ofHours(1))));
        add(endpoint("fast", "acme"));
        IntStream.range(0, 3).forEach(n -> publish("order.paid", "acme", n));

        serve(endpoints);

        awaitReceived("/fast 0", "/fast 1", "/fast 2", "/slow 0");
    }

    @Test
    void whatIsPastALimitIsRefused() {
        Endpoints limited = builder(KEY).maxPerTenant(1).build();
        add(endpoint("a", "acme"));

        assertThatThrownBy(() -> outbox.inTransaction(tx -> limited.add(tx, endpoint("b", "acme"))))
                .hasMessageContaining("limit of 1");
        assertThatThrownBy(() -> add(endpoint("a", "bolt"))).hasMessageContaining("is taken");
        assertThatThrownBy(() -> endpoint("a", "acme").withUrl("http://a/" + "x".repeat(2000)))
                .hasMessageContaining("length of the URL");
        assertThatThrownBy(() -> endpoint("a", "acme").withHeaders(Map.of("A", "x".repeat(5000))))
                .hasMessageContaining("size of the headers");
        assertThatThrownBy(() -> Endpoints.builder(outbox, "c2hvcnQ=")).hasMessageContaining("needs 32");
    }
}
