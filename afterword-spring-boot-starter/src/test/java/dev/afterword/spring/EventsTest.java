package dev.afterword.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Message;
import dev.afterword.Topic;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.event.EventListener;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.transaction.IllegalTransactionStateException;

class EventsTest {
    @RegisterExtension
    final Apps apps = new Apps();

    sealed interface OrderEvent {}

    @OutboxEvent(value = "order.placed", key = "orderId", tenant = "shop")
    record Placed(long orderId, String shop) implements OrderEvent {}

    @OutboxEvent(value = "order.cancelled", key = "orderId")
    record Cancelled(long orderId) implements OrderEvent {}

    static class Listeners {
        final List<Object> mail = new CopyOnWriteArrayList<>();
        final List<Object> history = new CopyOnWriteArrayList<>();
        final List<Object> audit = new CopyOnWriteArrayList<>();
        final List<Object> search = new CopyOnWriteArrayList<>();
        final List<Object> inProcess = new CopyOnWriteArrayList<>();

        @OutboxHandler("mail")
        void mail(Placed placed) {
            mail.add(placed);
        }

        @OutboxHandler("history")
        void history(OrderEvent event) {
            history.add(event);
        }

        @OutboxHandler(value = "audit", topics = "order.*")
        void audit(Message<byte[]> message) {
            audit.add(message.topic() + " " + message.key() + " " + message.tenant());
        }

        @OutboxHandler("search")
        void search(List<Message<Placed>> batch) {
            batch.forEach(message -> search.add(message.payload()));
        }

        @OutboxHandler("broken")
        void broken(Placed placed) {
            throw new IllegalStateException("Down");
        }

        @EventListener
        void inProcess(Cancelled cancelled) {
            inProcess.add(cancelled);
        }
    }

    @Test
    void eachListenerGetsTheEventsOfCommittedTransactionsThroughItsOwnQueue() {
        var app = apps.start(List.of(Listeners.class));
        Listeners listeners = app.getBean(Listeners.class);
        var placed = new Placed(1, "acme");

        assertThatThrownBy(() -> app.publishEvent(placed)).isInstanceOf(IllegalTransactionStateException.class);
        Apps.transaction(app).executeWithoutResult(tx -> {
            app.publishEvent(new Placed(2, "acme"));
            tx.setRollbackOnly();
        });
        Apps.transaction(app).executeWithoutResult(tx -> {
            app.publishEvent(placed);
            app.publishEvent(new Cancelled(1));
        });

        await().untilAsserted(() -> {
            assertThat(listeners.mail).containsExactly(placed);
            assertThat(listeners.search).containsExactly(placed);
            assertThat(listeners.history).containsExactly(placed, new Cancelled(1));
            assertThat(listeners.audit).containsExactly("order.placed 1 acme", "order.cancelled 1 null");
        });
        assertThat(listeners.inProcess).containsExactly(new Cancelled(1));
    }

    static class Refunds {
        final List<Object> seen = new CopyOnWriteArrayList<>();

        @OutboxHandler("refunds")
        void refund(Cancelled cancelled) {
            seen.add(cancelled);
        }
    }

    @Test
    void anEventOfAnOldSubscriptionIsNeverReadAsAnotherEvent() {
        var app = apps.start(List.of(Refunds.class), "afterword.queues.refunds.retry.attempts=1");
        apps.database.execute("select afterword.subscribe('refunds', 'order.placed')");

        Apps.transaction(app).executeWithoutResult(tx -> app.publishEvent(new Placed(1, "acme")));

        apps.awaitStatuses("failed");
        assertThat(app.getBean(Refunds.class).seen).isEmpty();
    }

    @Test
    void thePropertiesSubscribeAHandlerToTopics() {
        var app = apps.start(List.of(Refunds.class), "afterword.queues.refunds.topics=legacy.*");

        Apps.transaction(app)
                .executeWithoutResult(tx -> app.getBean(TransactionalOutbox.class)
                        .publish(Topic.of("legacy.cancelled", Cancelled.class), new Cancelled(1)));

        await().untilAsserted(() -> assertThat(app.getBean(Refunds.class).seen).containsExactly(new Cancelled(1)));
    }

    interface Invoices extends CrudRepository<Invoice, Long> {}

    @EnableJpaRepositories(considerNestedRepositories = true)
    static class Repositories {}

    @Test
    void anAggregatesEventIsPublishedWhenItIsSaved() {
        var app = apps.start(List.of(Repositories.class, Refunds.class), Apps.WITH_JPA);

        app.getBean(Invoices.class).save(new Invoice(7).raising(new Cancelled(7)));

        await().untilAsserted(() -> assertThat(app.getBean(Refunds.class).seen).containsExactly(new Cancelled(7)));
    }
}
