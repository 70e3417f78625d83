package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.admin.Admin;
import dev.afterword.admin.AlertLog;
import dev.afterword.admin.Selection;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Administration of the user's table, with no schema of Afterword's beside it. */
class TableAloneTest {
    @RegisterExtension
    final TableFixture t = new TableFixture(new TestDatabase());

    final Outbox outbox = t.outbox;
    final Admin admin = outbox.admin();

    @Test
    void whatNeedsSharedStateSaysSo() {
        assertThatThrownBy(() -> admin.pause("numbers")).hasMessageContainingAll("A pause needs", "afterword migrate");
        assertThatThrownBy(() -> admin.actions(1)).hasMessageContaining("afterword migrate");
        assertThat(admin.status().relaysKnown()).isFalse();
        assertThat(admin.doctor())
                .anyMatch(
                        finding -> finding.check().equals("schema") && finding.level() == Admin.Finding.Level.WARNING);
    }

    @Test
    void chartsAndAlertsAreKeptInTheProcess() {
        admin.monitor().remember(admin.status());
        var announced = new AtomicInteger();
        Stream.of(false, true, true, false, false).forEach(firing -> {
            AlertLog log = admin.as("ada").monitor().alerts("chat");
            log.set("lag", firing, "changed");
            log.sendNext(notice -> announced.incrementAndGet());
        });

        assertThat(announced).hasValue(2);
        assertThat(admin.monitor().history(null, Duration.ofHours(1))).hasSize(1);
        assertThat(t.db.column("select to_regnamespace('afterword')")).containsOnlyNulls();
    }

    @Test
    void aBackoffIsExplainedAndCanBeEnded() {
        UUID id = outbox.fromTransaction(tx -> outbox.stage(tx, NUMBERS, 1));
        Relay.Builder relay = outbox.relay()
                .route(Route.to(NUMBERS, message -> {
                            if (message.attempt() == 1) {
                                throw new IOException("busy");
                            }
                        })
                        .with(RouteOptions.DEFAULT.withRetry(
                                new RetryPolicy(3, Duration.ofHours(1), Duration.ofHours(1)))));
        relay.drain();
        assertThat(admin.show(id).orElseThrow().why()).contains("retried when its backoff ends", "busy");

        assertThat(admin.hasten("other")).isZero();
        assertThat(admin.hasten(null)).isEqualTo(1);

        assertThat(relay.drain().delivered()).isEqualTo(1);
    }

    @Test
    void aQueueWhoseRowsWereDeliveredLongAgoStaysInTheStatus() {
        t.db.execute("insert into outbox_jobs (id, queue, payload, status, dispatched_at)"
                + " values (gen_random_uuid(), 'quiet', '1', 'completed', now() - interval '1 day')");

        assertThat(admin.status().queue("quiet").orElseThrow().sentLastMinute()).isZero();
    }

    @Test
    void nodesErrorsAreToldApartAndEachCauseShowsItsLatest() {
        t.db.execute("""
                insert into outbox_jobs (id, queue, payload, status, failed_at, error_message)
                select gen_random_uuid(), 'q', '1', 'failed', now() - age * interval '1 minute', error from (values
                    (3, 'Error: timeout: after 1 s'), (1, 'Error: timeout: after 2 s'), (2, 'Error: timeout: after 3 s'),
                    (1, 'Error: no such user')) given (age, error)""");

        assertThat(admin.causes(Selection.deadLetters()))
                .extracting(cause -> cause.cause() + " / " + cause.example())
                .containsExactly(
                        "Error: timeout / Error: timeout: after 2 s", "Error: no such user / Error: no such user");
    }
}
