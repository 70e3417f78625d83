package dev.afterword.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Capture;
import dev.afterword.Draft;
import dev.afterword.Handler;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.RejectedException;
import dev.afterword.Relay;
import dev.afterword.RetryAfterException;
import dev.afterword.admin.Admin;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import dev.afterword.localpostgres.LocalPostgres;
import dev.afterword.testsupport.TestDatabase;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsTest {
    private static final OutboxQueue<Integer> ORDERS = OutboxQueue.of("orders", Integer.class);

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Outbox outbox = Outbox.on(db.dataSource());

    @BeforeEach
    void migrate() {
        outbox.migrate();
    }

    @Test
    void lagClimbsForAQueueThatNoRelayServes() {
        OutboxMetrics metrics = bind(outbox.admin());
        stage(ORDERS.message(1), ORDERS.message(2), ORDERS.message(3).withDelay(Duration.ofHours(1)));

        await().until(() -> ofOrders("lag_seconds") > 1);

        assertThat(List.of(ofOrders("backlog"), ofOrders("delayed"), ofOrders("served"), scrape("store_up")))
                .containsExactly(2.0, 1.0, 0.0, 1.0);
        outbox.admin().pause("orders");
        await().until(() -> ofOrders("paused") == 1);
        metrics.close();
        assertThat(registry.scrape()).isEmpty();
    }

    @Test
    void lagOfACaptureClimbsOnceItsRelayStops() {
        db.execute(
                "create table outboxevent (id uuid, aggregatetype text, aggregateid text, type text, payload jsonb)");
        Capture capture = Capture.of(db.url(), "outboxevent").withSlot("orders");
        Relay relay = db.closing(outbox.relay().capture(capture).start());
        bind(outbox.admin());
        await().until(() -> scrape("slot_active{slot=\"orders\"}") == 1);

        relay.close();

        await().until(() ->
                scrape("slot_active{slot=\"orders\"}") == 0 && scrape("slot_lag_seconds{slot=\"orders\"}") > 0);
        assertThat(scrape("slot_retained_bytes{slot=\"orders\"}")).isPositive();
    }

    @Test
    void attemptsAreCountedByOutcomeAndDeadLettersStandBesideTheLag() {
        stage(
                ORDERS.message(0),
                ORDERS.message(1).withKey("a"),
                ORDERS.message(2).withKey("a"));
        Handler<Integer> failsOnOne = message -> {
            if (message.payload() == 1) {
                throw message.attempt() == 1
                        ? new RetryAfterException(Duration.ofMillis(1), "busy")
                        : new RejectedException("no");
            }
        };
        bind(outbox.admin());

        db.closing(outbox.relay()
                .listener(new RelayMetrics(registry))
                .route(ORDERS, failsOnOne)
                .start());

        await().until(() -> ofOrders("dead_letters") == 1 && ofOrders("held") == 1 && ofOrders("backlog") == 0);
        assertThat(Stream.of("delivered", "retry", "rejected", "unreachable").map(this::attempts))
                .containsExactly(1.0, 1.0, 1.0, 0.0);
        assertThat(ofOrders("lag_seconds")).isZero();
        assertThat(ofOrders("dead_lettered_total")).isEqualTo(1);
        assertThat(ofOrders("attempt_duration_seconds_count")).isEqualTo(3);
        assertThat(ofOrders("delivery_latency_seconds_count")).isEqualTo(1);
        assertThat(ofOrders("delivery_latency_seconds_sum")).isBetween(0.001, 300.0);
    }

    @Test
    void theBreakerShowsWhileItIsOpen() {
        var outcome = new AtomicReference<>(Outcome.unreachable("down"));
        Destination destination = () -> batch -> batch.forEach(delivery -> delivery.complete(outcome.get()));
        stage(ORDERS.message(1));
        db.closing(outbox.relay()
                .listener(new RelayMetrics(registry))
                .route(ORDERS, destination)
                .start());
        await().until(() -> ofOrders("breaker_open") == 1 && attempts("unreachable") >= 1);

        outcome.set(Outcome.delivered());

        await().until(() -> ofOrders("breaker_open") == 0);
    }

    @Test
    void theBreakerIsThatOfTheNewestRelay() {
        new RelayMetrics(registry).breakerChanged("orders", false);

        new RelayMetrics(registry).breakerChanged("orders", true);

        assertThat(ofOrders("breaker_open")).isOne();
    }

    @Test
    void aScrapeDuringADatabaseOutageShowsNothingGreen() throws Exception {
        try (var server = LocalPostgres.start();
                var own = new TestDatabase(server)) {
            Outbox fragile = Outbox.on(own.dataSource());
            fragile.migrate();
            fragile.inTransaction(tx -> fragile.stage(tx, ORDERS, 1));
            bind(fragile.admin());
            await().until(() -> ofOrders("backlog") == 1);

            server.stop();
            await().until(() -> scrape("store_up") == 0);
            assertThat(registry.scrape())
                    .contains(
                            "afterword_lag_seconds{queue=\"orders\"} NaN",
                            "afterword_dead_letters{queue=\"orders\"} NaN");

            server.resume();
            await().until(() -> scrape("store_up") == 1 && ofOrders("backlog") == 1);
        }
    }

    @Test
    void aDestinationThatHangsDoesNotHideTheStore() {
        var frozen = new AtomicBoolean();
        var answer = new CompletableFuture<Optional<Downstream>>();
        Sender silent = new Sender() {
            @Override
            public void send(List<Delivery> batch) {}

            @Override
            public Optional<Downstream> downstream(String queue) {
                return frozen.get() ? answer.join() : Optional.empty();
            }
        };
        stage(ORDERS.message(1));
        bind(outbox.admin().withSenders(() -> Map.of("orders", silent)));
        await().until(() -> ofOrders("backlog") == 1);

        frozen.set(true);
        stage(ORDERS.message(2));

        await().until(() -> ofOrders("backlog") == 2 && scrape("store_up") == 1);
        answer.complete(Optional.empty());
    }

    @Test
    void aReplicationSlotShowsItsLagUntilItIsDropped() {
        db.execute("select pg_create_logical_replication_slot('afterword_metrics', 'pgoutput')");
        bind(outbox.admin());
        stage(ORDERS.message(1));

        await().until(() -> scrape("slot_lag_bytes{slot=\"afterword_metrics\"}") > 0);
        assertThat(scrape("slot_lag_seconds{slot=\"afterword_metrics\"}")).isNotNaN();
        assertThat(scrape("slot_active{slot=\"afterword_metrics\"}")).isZero();

        db.execute("select pg_drop_replication_slot('afterword_metrics')");
        await().until(() -> !registry.scrape().contains("afterword_slot"));
    }

    private OutboxMetrics bind(Admin admin) {
        OutboxMetrics metrics = db.closing(OutboxMetrics.of(admin));
        metrics.bindTo(registry);
        return metrics;
    }

    private void stage(Draft... drafts) {
        outbox.inTransaction(tx -> outbox.stageAll(tx, List.of(drafts)));
    }

    private double attempts(String outcome) {
        return scrape("attempts_total{outcome=\"" + outcome + "\",queue=\"orders\"}");
    }

    private double ofOrders(String name) {
        return scrape(name + "{queue=\"orders\"}");
    }

    private double scrape(String series) {
        String start = "afterword_" + series + " ";
        return registry.scrape()
                .lines()
                .filter(line -> line.startsWith(start))
                .mapToDouble(line -> Double.parseDouble(line.substring(start.length())))
                .findAny()
                .orElse(Double.NaN);
    }
}
