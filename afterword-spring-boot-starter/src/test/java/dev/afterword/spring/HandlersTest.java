package dev.afterword.spring;

import static dev.afterword.spring.Apps.PAID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Draft;
import dev.afterword.Job;
import dev.afterword.Message;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.Route;
import dev.afterword.spring.Apps.Paid;
import dev.afterword.test.OutboxKit;
import jakarta.persistence.EntityManager;
import jakarta.persistence.PersistenceContext;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronizationManager;

class HandlersTest {
    @RegisterExtension
    final Apps apps = new Apps();

    private static Draft json(String queue, String text) {
        return OutboxQueue.raw(queue).message(text.getBytes(UTF_8));
    }

    static class Shapes {
        final List<Object> seen = new CopyOnWriteArrayList<>();

        @OutboxHandler("${queue.name}")
        void payload(Paid paid) {
            seen.add(paid);
        }

        @OutboxHandler("partner.*")
        void message(Message<List<Paid>> message) {
            seen.add(Map.of(message.queue(), message.payload()));
        }

        @OutboxHandler("batch")
        List<Outcome> batch(List<Message<Paid>> messages) {
            return messages.stream()
                    .map(message -> Outcome.rejected("No " + message.payload()))
                    .toList();
        }

        @OutboxHandler("failing")
        void failing(byte[] payload) throws IOException {
            throw new IOException("Out of paper");
        }

        @Bean
        Route route() {
            return Route.to(OutboxQueue.of("bean", Paid.class), message -> seen.add(message.payload()));
        }
    }

    @Test
    void servesMethodsAndRouteBeansWithTheOptionsOfTheProperties() {
        var app = apps.start(
                List.of(Shapes.class),
                "queue.name=order.paid",
                "spring.main.lazy-initialization=true",
                "afterword.queues.failing.retry.attempts=1");

        Apps.stage(app, PAID.message(new Paid(1)));
        Apps.stage(app, json("partner.acme", "[{\"orderId\": 2}]"));
        Apps.stage(app, json("bean", "{\"orderId\": 3}"));
        Apps.stage(app, json("batch", "{\"orderId\": 4}"));
        Apps.stage(app, json("failing", "{}"));
        Apps.stage(app, json("order.paid", "{\"orderId\": \"private\"}"));

        apps.awaitStatuses("completed", "completed", "completed", "failed", "failed", "failed");
        assertThat(app.getBean(Shapes.class).seen)
                .containsExactlyInAnyOrder(new Paid(1), Map.of("partner.acme", List.of(new Paid(2))), new Paid(3));
        assertThat(apps.database.column(
                        "select error_message from afterword.messages where status = 'failed' order by created_at"))
                .containsExactly(
                        "No Paid[orderId=4]",
                        "java.io.IOException: Out of paper",
                        "The payload cannot be decoded as " + Paid.class.getName()
                                + ": the value at $.orderId is missing or does not fit");
    }

    static class Ledger {
        final AtomicBoolean failing = new AtomicBoolean();

        @PersistenceContext
        EntityManager entities;

        @Autowired
        TransactionalOutbox outbox;

        @Once
        @OutboxHandler("order.paid")
        void book(Paid paid) throws IOException {
            entities.persist(new Invoice(paid.orderId()));
            entities.flush();
            outbox.stage(OutboxQueue.of("booked", Paid.class), paid);
            if (failing.get()) {
                throw new IOException("A checked exception");
            }
        }

        @Bean
        @Once
        Job<Paid> job(JdbcTemplate jdbc) {
            return Job.of(OutboxQueue.of("job", Paid.class))
                    .load(Paid::orderId)
                    .act("Booked", id -> jdbc.update("insert into orders values (?)", id));
        }
    }

    @Test
    void aHandlersWritesAndMessagesHappenOnceWithTheInbox() throws Exception {
        var app = apps.start(List.of(Ledger.class), Apps.WITH_JPA, "afterword.relay.enabled=false");
        OutboxKit kit = OutboxKit.on(apps.database.dataSource()).relay(app.getBean(OutboxRelay.class)::builder);

        kit.failThenReplay(
                () -> Apps.stage(app, PAID.message(new Paid(1))),
                app.getBean(Ledger.class).failing::set,
                () -> assertThat(kit.sql("select id from orders")).containsExactly("1"));
        kit.deliverTwice(
                () -> List.of(PAID.message(new Paid(2)), json("job", "{\"orderId\": 3}"))
                        .forEach(draft -> Apps.stage(app, draft)),
                () -> assertThat(kit.sql("select id from orders order by id")).containsExactly("1", "2", "3"));
        kit.assertStaged(OutboxQueue.of("booked", Paid.class), new Paid(1), new Paid(2));

        Apps.stage(app, json("job", "{}"));
        Apps.stage(app, json("job", "{\"orderId\": 1.5}"));
        assertThat(kit.deliverDue())
                .as("a job's payload keeps its schema under either Jackson")
                .isEqualTo(new Relay.Drained(0, 0, 2));
    }

    static class Slow {
        final CountDownLatch begun = new CountDownLatch(1);

        @Autowired
        JdbcTemplate jdbc;

        @Transactional
        @OutboxHandler("order.paid")
        public void handle(Paid paid) {
            begun().countDown();
            jdbc.execute("select pg_sleep(0.3)");
            jdbc.update(
                    "insert into orders select 1 where ?",
                    TransactionSynchronizationManager.isActualTransactionActive());
        }

        public CountDownLatch begun() {
            return begun;
        }
    }

    @Test
    void closingTheContextLetsAHandlerFinishBeforeThePoolCloses() throws Exception {
        var app = apps.start(List.of(Slow.class));
        OutboxRelay relay = app.getBean(OutboxRelay.class);
        app.stop();
        assertThat(relay.health()).isEmpty();
        app.start();
        Apps.stage(app, PAID.message(new Paid(1)));
        app.getBean(Slow.class).begun().await();

        app.close();

        assertThat(apps.database.column("select status from afterword.messages"))
                .containsExactly("completed");
        assertThat(apps.database.count("select count(*) from orders")).isEqualTo(1);
    }

    @Test
    void aProducerRunsNoRelay() {
        var app = apps.start(
                List.of(Slow.class),
                "afterword.relay.enabled=false",
                "afterword.queues.elsewhere.kafka.servers=127.0.0.1:9");

        Apps.stage(app, PAID.message(new Paid(1)));

        assertThat(app.getBean(OutboxRelay.class).health()).isEmpty();
        apps.awaitStatuses("pending");
    }

    @Test
    void routesComeAndGoWhileTheApplicationRuns() {
        var app = apps.start();
        OutboxRelay relay = app.getBean(OutboxRelay.class);
        assertThat(relay.health()).isEmpty();

        relay.add(Route.to(PAID, message -> {}));
        app.stop();
        app.start();
        Apps.stage(app, PAID.message(new Paid(1)));
        apps.awaitStatuses("completed");

        assertThat(relay.remove("order.paid")).isTrue();
        assertThat(relay.remove("order.paid")).isFalse();
        Apps.stage(app, PAID.message(new Paid(2)));
        relay.add(Route.to(OutboxQueue.raw("other"), message -> {}));
        Apps.stage(app, json("other", "{}"));
        apps.awaitStatuses("completed", "pending", "completed");
    }

    static class Ticking {
        final List<Instant> ticks = new CopyOnWriteArrayList<>();

        @OutboxSchedule(name = "report", cron = "${report.cron}", zone = "Europe/Berlin")
        void report(Instant tick) {
            ticks.add(tick);
        }
    }

    @Test
    void twoInstancesShareTheTicksOfAScheduledMethod() {
        List<Ticking> instances = Stream.generate(() -> apps.start(List.of(Ticking.class), "report.cron=* * * * * *"))
                .limit(2)
                .map(app -> app.getBean(Ticking.class))
                .toList();
        Instant bothRunning = Instant.now();

        await().untilAsserted(() -> assertThat(instances.stream().flatMap(each -> each.ticks.stream()))
                .doesNotHaveDuplicates()
                .allMatch(tick -> tick.getNano() == 0)
                .filteredOn(bothRunning::isBefore)
                .hasSizeGreaterThan(1));
        assertThatThrownBy(() -> apps.start(List.of(Ticking.class), "report.cron=nightly"))
                .rootCause()
                .hasMessageContainingAll("Ticking.report", "not valid");
    }

    static class Twice {
        @OutboxHandler("order.paid")
        void again(Paid paid) {}
    }

    static class Asynchronous {
        @Async
        @OutboxHandler("a")
        void handle(Paid paid) {}
    }

    static class Apart {
        @Once
        @Transactional(propagation = Propagation.REQUIRES_NEW)
        @OutboxHandler("a")
        void handle(Paid paid) {}
    }

    static class Promising {
        @OutboxHandler("a")
        CompletableFuture<Void> handle(Paid paid) {
            return new CompletableFuture<>();
        }
    }

    @Test
    void refusesHandlersThatCouldLoseOrShareAMessage() {
        assertThatThrownBy(() -> apps.start(List.of(Slow.class, Twice.class)))
                .rootCause()
                .hasMessageContainingAll("two routes", "Slow.handle", "Twice.again");
        assertThatThrownBy(() -> apps.start(List.of(Asynchronous.class)))
                .rootCause()
                .hasMessageContaining("@Async");
        assertThatThrownBy(() -> apps.start(List.of(Apart.class))).rootCause().hasMessageContaining("must join");
        assertThatThrownBy(() -> apps.start(List.of(Promising.class)))
                .rootCause()
                .hasMessageContaining("return void");
        assertThatThrownBy(() -> apps.start(List.of(Twice.class), "afterword.queues.order.payd.concurrency=1"))
                .rootCause()
                .hasMessageContainingAll("afterword.queues.order.payd", "[order.paid]");
    }
}
