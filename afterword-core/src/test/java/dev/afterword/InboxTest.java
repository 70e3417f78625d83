package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InboxTest {
    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    final Inbox inbox = Inbox.on(db.dataSource());
    final SqlWork<SQLException> print = tx -> TestDatabase.execute(tx, "insert into printed default values");

    @BeforeEach
    void installTheInboxAlone() {
        inbox.migrate();
        db.execute("create table printed ()");
    }

    private long printed() {
        return db.count("select count(*) from printed");
    }

    @Test
    void skipsARepeatForEachConsumerInADatabaseWithNoOutbox() throws Exception {
        assertThat(inbox.once("printer", "order-1", print)).isTrue();
        assertThat(inbox.once("printer", "order-1", print)).isFalse();
        assertThat(inbox.once("mailer", "order-1", print)).isTrue();

        assertThat(printed()).isEqualTo(2);
        assertThat(db.column("select to_regclass('afterword.log')")).containsOnlyNulls();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRacingCopyWaitsAndRunsOnlyIfTheFirstRollsBack(boolean commits) throws Exception {
        Connection first = db.begin();
        inbox.once(first, "printer", "1", print);
        var second = new FutureTask<>(() -> inbox.once("printer", "1", print));
        new Thread(second).start();
        await().until(() -> db.count(
                        "select count(*) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'")
                == 1);

        if (commits) {
            first.commit();
        } else {
            first.rollback();
        }

        assertThat(second.get()).isEqualTo(!commits);
        assertThat(printed()).isEqualTo(1);
    }

    @Test
    void anEffectThatSwallowsItsSqlErrorIsNoSuccess() throws Exception {
        SqlWork<SQLException> careless = tx -> {
            print.run(tx);
            assertThatThrownBy(() -> TestDatabase.execute(tx, "select 1 / 0")).isInstanceOf(SQLException.class);
        };
        Connection own = db.begin();

        assertThatThrownBy(() -> inbox.once("printer", "1", careless))
                .isInstanceOf(AfterwordException.class)
                .hasMessageContaining("had failed");
        assertThatThrownBy(() -> inbox.once(own, "printer", "1", careless))
                .isInstanceOf(AfterwordException.class)
                .hasMessageContaining("had failed");
        own.commit();

        assertThat(inbox.once("printer", "1", print)).isTrue();
        assertThat(printed()).isEqualTo(1);
    }

    @Test
    void anEffectThatRollsBackAndReturnsIsNoSuccess() throws Exception {
        SqlWork<SQLException> tidy = tx -> {
            tx.rollback();
            print.run(tx);
        };
        Connection own = db.begin();

        assertThatThrownBy(() -> inbox.once("printer", "1", tidy)).hasMessageContaining("must be left open");
        assertThatThrownBy(() -> inbox.once(own, "printer", "1", tidy)).hasMessageContaining("must be left open");
        own.commit();

        assertThat(printed()).isZero();
        assertThat(inbox.once("printer", "1", print)).isTrue();
    }

    @Test
    void takesNamesAndIdsUpToTheirLimits() throws Exception {
        String consumer = "€".repeat(200);
        String id = "€".repeat(1_000_000);

        assertThat(inbox.once(consumer, id, print)).isTrue();
        assertThat(inbox.once(consumer, id, print)).isFalse();
        assertThatThrownBy(() -> inbox.once(consumer + "x", id, print)).hasMessageContaining("1 to 200");
        assertThatThrownBy(() -> inbox.once(consumer, id + "x", print)).hasMessageContaining("1 to 1000000");
    }

    @Test
    void aFailedEffectLeavesNoRecordEvenIfTheCallerCommits() throws Exception {
        Connection tx = db.begin();
        inbox.once(tx, "printer", "1", print);
        assertThatThrownBy(() -> inbox.once(tx, "printer", "2", same -> {
                    print.run(same);
                    throw new IOException("out of paper");
                }))
                .isInstanceOf(IOException.class);
        tx.commit();

        assertThat(printed()).isEqualTo(1);
        assertThat(inbox.once("printer", "1", print)).isFalse();
        assertThat(inbox.once("printer", "2", print)).isTrue();
    }

    @Test
    void takesAnyTextAsAnId() throws Exception {
        String large = new Random(1)
                .ints(5000, 0x10000, 0x1FFFF)
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
        for (String id :
                List.of("gid://shopify/Order/1", "'; drop table printed; --", "a", "A", "a ", large, large + "x")) {
            assertThat(inbox.once("printer", id, print)).isTrue();
            assertThat(inbox.once("printer", id, print)).isFalse();
        }
    }

    @Test
    void namesWhatIsWrong() throws Exception {
        assertThatThrownBy(() -> inbox.once("printer", null, print)).hasMessage("The event id is null");
        assertThatThrownBy(() -> inbox.once("printer", "", print)).hasMessageContaining("length of the event id");
        assertThatThrownBy(() -> inbox.once("printer", "a\0", print)).hasMessageContaining("NUL");
        assertThatThrownBy(() ->
                        Inbox.builder(db.dataSource()).schema("other").build().once("printer", "1", print))
                .hasMessageContainingAll("not installed", "migrate");
        try (var autoCommit = db.dataSource().getConnection()) {
            assertThatThrownBy(() -> inbox.once(autoCommit, "printer", "1", print))
                    .hasMessageContaining("auto-commit");
        }
    }

    @Test
    void prunesItselfByEachConsumersOwnMemory() throws Exception {
        db.execute("""
                insert into afterword.inbox (consumer, event_id, seen_at)
                select consumer, days || '-' || n, now() - days * interval '1 day'
                from unnest(array['printer', 'patient']) consumer, unnest(array[29, 31]) days, generate_series(1, 6000) n""");
        Inbox patient =
                Inbox.builder(db.dataSource()).memory(Duration.ofDays(90)).build();

        assertThat(patient.once("patient", "31-1", print)).isFalse();
        assertThat(inbox.once("printer", "29-1", print)).isFalse();

        await().until(() -> db.count("select count(*) from afterword.inbox") == 18_000);
        assertThat(patient.prune()).isZero();
        assertThat(inbox.once("printer", "31-1", print)).isTrue();
    }
}
