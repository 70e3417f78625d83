package dev.afterword.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.Draft;
import dev.afterword.Message;
import dev.afterword.OutboxQueue;
import dev.afterword.RetryPolicy;
import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.sql.SQLException;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(booleans = {false, true})
class DrillsTest {
    record Paid(long orderId) {}

    private static final OutboxQueue<Paid> PAID = OutboxQueue.of("order.paid", Paid.class);

    @RegisterExtension
    final OutboxKit kit = OutboxKit.embedded();

    private final AtomicBoolean mailIsDown = new AtomicBoolean();
    private final AtomicInteger refusals = new AtomicInteger();

    DrillsTest(boolean onOwnTable) {
        if (onOwnTable) {
            kit.table(OutboxJobs.NAME).sql(OutboxJobs.CREATE);
        }
    }

    @BeforeEach
    void createTable() {
        kit.sql("create table paid (id bigint primary key)");
        kit.sql("create table credits (order_id bigint)");
    }

    private void pay() throws SQLException {
        kit.outbox().inTransaction(tx -> {
            if (!TestDatabase.execute(tx, "insert into paid values (42) on conflict do nothing returning id")
                    .isEmpty()) {
                kit.outbox().stage(tx, PAID, new Paid(42));
            }
        });
    }

    private void stage(Draft draft) {
        kit.outbox().inTransaction(tx -> kit.outbox().stage(tx, draft));
    }

    private void creditOnce(Message<Paid> message) throws Exception {
        kit.inbox().once("credits", message.id().toString(), tx -> {
            TestDatabase.execute(
                    tx, "insert into credits values (?)", message.payload().orderId());
            mail();
        });
    }

    private void creditEachTime(Message<Paid> message) throws Exception {
        kit.sql("insert into credits values (?)", message.payload().orderId());
        mail();
    }

    private void mail() throws IOException {
        if (mailIsDown.get()) {
            refusals.incrementAndGet();
            throw new IOException("500");
        }
    }

    private void creditedOnce() {
        assertThat(kit.sql("select order_id from credits")).containsExactly("42");
    }

    @Test
    void idempotentCodeSurvivesACrashAfterTheCommit() throws Exception {
        kit.route(PAID, this::creditOnce).crashAfterCommit(this::pay, this::creditedOnce);
    }

    @Test
    void anActionMayRefuseItsRepeat() throws Exception {
        kit.sql("create table payments (id bigint primary key)");
        Step payOrRefuse = () -> kit.outbox().inTransaction(tx -> {
            TestDatabase.execute(tx, "insert into payments values (42)");
            kit.outbox().stage(tx, PAID, new Paid(42));
        });

        kit.route(PAID, this::creditOnce).crashAfterCommit(payOrRefuse, this::creditedOnce);
    }

    @Test
    void aCrashAfterTheCommitExposesAnActionThatStagesAgain() {
        kit.route(PAID, this::creditOnce);

        assertThatThrownBy(() -> kit.crashAfterCommit(() -> stage(PAID.message(new Paid(42))), this::creditedOnce))
                .isInstanceOf(AssertionError.class)
                .hasMessageStartingWith("After a crash before the reply");
    }

    @Test
    void aCrashAfterTheCommitExposesAnEffectOutsideTheOutbox() {
        assertThatThrownBy(() -> kit.crashAfterCommit(() -> kit.sql("insert into credits values (42)"), () -> {}))
                .hasMessageContaining("committed no message");
    }

    @Test
    void idempotentCodeSurvivesASecondDelivery() throws Exception {
        var ids = new CopyOnWriteArrayList<UUID>();
        kit.route(PAID, message -> {
            ids.add(message.id());
            creditOnce(message);
        });

        kit.deliverTwice(this::pay, this::creditedOnce);

        assertThat(ids).hasSize(2).containsOnly(kit.staged(PAID).get(0).id());
    }

    @Test
    void aSecondDeliveryExposesAHandlerWithoutAnInbox() {
        kit.route(PAID, this::creditEachTime);

        assertThatThrownBy(() -> kit.deliverTwice(this::pay, this::creditedOnce))
                .isInstanceOf(AssertionError.class)
                .hasMessageStartingWith("After each message was delivered twice");
    }

    @Test
    void aSecondDeliveryExposesAHandlerThatFailsOnARepeat() {
        kit.sql("create unique index on credits (order_id)");
        kit.route(PAID, this::creditEachTime);

        assertThatThrownBy(() -> kit.deliverTwice(this::pay, this::creditedOnce))
                .hasMessageContainingAll("dead letters", "duplicate key");
    }

    @Test
    void idempotentCodeSurvivesAnOutageAndAReplay() throws Exception {
        kit.route(PAID, this::creditOnce).failThenReplay(this::pay, mailIsDown::set, this::creditedOnce);

        assertThat(refusals).hasValue(RetryPolicy.DEFAULT.attempts());
    }

    @Test
    void anOutageExposesAnEffectThatEachAttemptRepeats() {
        kit.route(PAID, this::creditEachTime);

        assertThatThrownBy(() -> kit.failThenReplay(this::pay, mailIsDown::set, this::creditedOnce))
                .isInstanceOf(AssertionError.class)
                .hasMessageStartingWith("After every attempt failed");
    }

    @Test
    void anOutageExposesAHandlerThatSwallowsFailures() {
        kit.route(PAID, message -> {});

        assertThatThrownBy(() -> kit.failThenReplay(this::pay, mailIsDown::set, () -> {}))
                .hasMessageContaining("swallow");
        assertThat(mailIsDown).isFalse();
    }

    @Test
    void noDrillPassesWithoutARoute() {
        assertThatThrownBy(() -> kit.deliverTwice(this::pay, () -> {})).hasMessageContaining("Nothing was delivered");
    }
}
