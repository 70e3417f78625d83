package dev.afterword;

import static dev.afterword.AdminFixture.DEAD;
import static dev.afterword.AdminFixture.SENT;
import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PruneTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    final AdminFixture a = new AdminFixture(f);
    final Admin admin = a.admin();

    @Test
    void deletesOnlyWhatWasSentOrDiscardedLongEnoughAgo() {
        a.sent(3);
        List<UUID> dead = a.dead(2);
        admin.discard(DEAD.withId(dead.get(0)));
        f.db.execute("update afterword.receipt set settled_at = settled_at - interval '8 days'");
        UUID recent = a.sent(1).get(0);
        UUID unsealed = f.stage(NUMBERS.message(9));
        f.db.execute("update afterword.log set created_at = created_at - interval '1 year'");

        assertThat(admin.prune(Duration.ofDays(7), null)).isEqualTo(4);

        assertThat(f.db.column("select id from afterword.messages"))
                .containsExactlyInAnyOrder(dead.get(1), recent, unsealed);
        assertThat(f.db.count("select count(*) from afterword.failure")).isEqualTo(1);
        assertThat(f.db.count("select count(*) from afterword.cursor where version > 0"))
                .isEqualTo(1);
        assertThat(a.drain()).extracting(Message::id).containsExactly(unsealed);
        assertThatThrownBy(() -> admin.prune(Duration.ofDays(-1), null)).isInstanceOf(IllegalArgumentException.class);
    }

    /** A relay of 0.1.0 that still runs knows nothing of subscribers or archives, so its call must fail. */
    @Test
    void theFunctionThatOldRelaysPruneWithIsGone() {
        assertThat(f.db.count("select count(*) from pg_proc where proname = 'prune'"))
                .isZero();
    }

    @Test
    void aDedupeKeyGoesWithItsMessage() {
        Draft draft = NUMBERS.message(1).withDedupeKey("once");
        UUID first = f.stage(draft);
        admin.prune(Duration.ZERO, null);
        assertThat(f.stage(draft)).isEqualTo(first);
        a.drain();

        admin.prune(Duration.ZERO, null);

        assertThat(f.stage(draft)).isNotEqualTo(first);
    }

    @Test
    void theRelayArchivesAndPrunesOnASchedule() {
        List<UUID> ids = f.stage(1500, NUMBERS::message);
        Set<UUID> archived = ConcurrentHashMap.newKeySet();

        f.start(f.outbox
                .relay()
                .route(NUMBERS, message -> {})
                .retention(Duration.ofMillis(100))
                .archiver(batch -> batch.forEach(message -> archived.add(message.id()))));

        await().until(() -> f.db.count("select count(*) from afterword.retained") == 0);
        assertThat(archived).isEqualTo(Set.copyOf(ids));
    }

    @Test
    void messagesStayIfTheArchiverFailsOrTheyAreReplayedMeanwhile() {
        UUID id = a.sent(3).get(1);
        assertThatThrownBy(() -> admin.prune(Duration.ZERO, batch -> {
                    throw new IOException("bucket is full");
                }))
                .hasMessageContainingAll("kept", "bucket is full");
        assertThat(f.count("completed")).isEqualTo(3);

        assertThat(admin.prune(Duration.ZERO, batch -> admin.replay(SENT.withId(id), Replay.DEFAULT)))
                .isEqualTo(2);

        assertThat(a.drain()).extracting(Message::id).containsExactly(id);
    }

    @Test
    void anArchiverGetsLargePayloadsAFewAtATime() {
        f.db.execute(
                "select afterword.stage('big', convert_to(repeat('x', 6000000), 'UTF8')) from generate_series(1, 5)");
        f.outbox
                .relay()
                .route(OutboxQueue.of("big", byte[].class), message -> {})
                .drain();
        var sizes = new ArrayList<Integer>();

        assertThat(admin.prune(Duration.ZERO, batch -> sizes.add(batch.size()))).isEqualTo(5);

        assertThat(sizes).containsExactly(3, 2);
    }

    @Test
    void passesOverReceiptsThatAnotherHasLocked() throws Exception {
        a.sent(2);
        Connection other = f.db.begin();
        TestDatabase.execute(other, "select 1 from afterword.receipt for update");
        a.sent(3);

        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(3);
        other.rollback();
        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(2);
    }
}
