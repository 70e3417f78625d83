package dev.afterword.spring;

import static dev.afterword.spring.Apps.PAID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.spring.Apps.Paid;
import dev.afterword.test.OutboxKit;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionPhase;
import org.springframework.transaction.event.TransactionalEventListener;

class LateListenersTest {
    @RegisterExtension
    final Apps apps = new Apps();

    static class Receipts {
        @Autowired
        TransactionalOutbox outbox;

        @Transactional
        public void request(Paid paid) {
            outbox.stage(PAID, paid);
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void requestApart(Paid paid) {
            outbox.stage(PAID, paid);
        }
    }

    static class Late {
        @Autowired
        Receipts receipts;

        @TransactionalEventListener
        void on(Paid paid) {
            forward(paid);
        }

        private void forward(Paid paid) {
            receipts.request(paid);
        }
    }

    @Test
    void aListenerThatWouldStageAfterTheCommitStopsTheStart() {
        assertThatThrownBy(() -> apps.start(List.of(Receipts.class, Late.class)))
                .hasMessageContainingAll("Late.on", "BEFORE_COMMIT");
    }

    static class InTime {
        @Autowired
        Receipts receipts;

        @TransactionalEventListener(phase = TransactionPhase.BEFORE_COMMIT)
        void before(Paid paid) {
            receipts.request(paid);
        }

        @TransactionalEventListener
        void apart(Paid paid) {
            receipts.requestApart(paid);
        }

        @TransactionalEventListener
        void hidden(Runnable work) {
            work.run();
        }
    }

    @Test
    void aLossThatTheStartCannotSeeShowsInHealthAndFailsTheKitsTest() {
        OutboxKit kit = OutboxKit.on(apps.database.dataSource());
        kit.beforeEach(null);
        var app = apps.start(List.of(Receipts.class, InTime.class));
        Apps.transaction(app).executeWithoutResult(tx -> app.publishEvent(new Paid(1)));
        assertThat(apps.messages()).isEqualTo(2);
        assertThat(Apps.health(app)).startsWith("UP");

        Runnable late = () -> app.getBean(Receipts.class).request(new Paid(2));
        Apps.transaction(app).executeWithoutResult(tx -> app.publishEvent(late));

        assertThat(Apps.health(app)).startsWith("UNKNOWN").contains("stagedTooLate=1");
        assertThatThrownBy(() -> kit.afterEach(null))
                .isInstanceOf(AssertionError.class)
                .hasStackTraceContaining("InTime.hidden");
    }
}
