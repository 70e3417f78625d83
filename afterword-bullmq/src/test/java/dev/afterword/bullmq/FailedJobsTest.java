package dev.afterword.bullmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.RateLimit;
import dev.afterword.RejectedException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.FailedJobs;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.destination.Sender;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What operators see and do of jobs that failed after the outbox had delivered them. */
class FailedJobsTest {
    private static final Selection DEAD = Selection.deadLetters();
    private static final Selection JOBS = Selection.failedJobs();

    @RegisterExtension
    final Rig rig = new Rig();

    Outbox outbox;
    Admin admin;
    List<UUID> ids;

    @BeforeEach
    void failFourJobs() {
        outbox = rig.outbox();
        ids = outbox.fromTransaction(
                tx -> outbox.stageAll(tx, Collections.nCopies(4, Rig.QUEUE.message(Rig.json("1")))));
        outbox.relay().route(Rig.QUEUE, rig.bull).drain();
        Workers workers = rig.work(job -> {
            throw new RejectedException("no paper");
        });
        rig.awaitCount("failed", 4);
        workers.close();
        Sender sender = rig.closing(rig.bull.open());
        admin = outbox.admin().withSenders(() -> Map.of("*", sender));
    }

    @Test
    void statusShowAndTheDoctorSeeThem() {
        assertThat(admin.status().queues().get(0).downstream().failed()).isEqualTo(4);
        assertThat(admin.failedJobs(JOBS, 0, 3).jobs()).hasSize(3);
        assertThat(admin.show(ids.get(0)).orElseThrow().why()).contains("delivered", "its job failed", "no paper");
        assertThat(admin.doctor())
                .extracting(Admin.Finding::text)
                .anyMatch(text -> text.contains("failed jobs behind its destination: 4"))
                .contains("The destination of q can be reached.");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void replayReachesThemByIdAndByQueue(boolean paced) {
        Replay how = Replay.DEFAULT.rate(paced ? RateLimit.perSecond(1000) : null);
        UUID unknown = UUID.randomUUID();
        Selection named = DEAD.withIds(List.of(ids.get(0), unknown));
        assertThat(admin.replay(named, how.dryRun(true)).jobs()).isEqualTo(1);
        assertThat(admin.replay(DEAD, how.dryRun(true)).jobs()).isEqualTo(4);
        assertThat(admin.replay(DEAD.between(null, Instant.EPOCH), how).jobs()).isZero();
        assertThat(rig.count("failed")).isEqualTo(4);

        assertThat(admin.replay(named, how).skipped()).containsOnlyKeys(unknown);
        assertThat(admin.replay(DEAD.inQueue("q"), how).jobs()).isEqualTo(3);

        assertThat(rig.count("failed")).isZero();
        assertThat(admin.actions(2)).extracting(Admin.Action::messages).containsExactly(3L, 1L);
    }

    @Test
    void statusOutlivesRedisAndSaysThatItIsGone() throws Exception {
        rig.redis.stop();

        assertThat(admin.status().queues().get(0).downstreamError()).isNotBlank();
        assertThat(admin.show(ids.get(0)).orElseThrow().why()).contains("cannot be checked");
        assertThat(admin.failedJobs(JOBS, 0, 1).unreachable()).containsOnlyKeys("q");
        assertThatThrownBy(() -> admin.replay(DEAD, Replay.DEFAULT)).hasMessageContaining("were not all reached");
        assertThat(admin.doctor().get(0).text()).contains("destination of q failed its check");
    }

    @Test
    void jobsAreCountedByCauseAndDiscardedOnlyWhenAskedFor() {
        FailedJobs page = admin.failedJobs(JOBS, 3, 10);
        assertThat(page.jobs()).hasSize(1);
        assertThat(page.matching()).isEqualTo(4);
        String cause = page.causes().get(0).cause();
        assertThat(admin.discard(DEAD).jobs()).isZero();
        assertThat(admin.discard(JOBS.withCause("another")).jobs()).isZero();

        assertThat(admin.discard(JOBS.withId(ids.get(0))).jobs()).isOne();
        assertThat(rig.redis.cli("exists", "bull:q:" + ids.get(0))).contains("0");
        assertThat(admin.discard(JOBS.withCause(cause)).jobs()).isEqualTo(3);
        assertThat(rig.count("failed")).isZero();
    }

    @Test
    void replayAsNewLeavesNoFailedJobOfTheOriginalToBeReplayedAgain() {
        admin.replay(Selection.sentMessages().withId(ids.get(0)), Replay.DEFAULT.asNew(true));
        assertThat(rig.count("failed")).isEqualTo(3);
        assertThat(admin.failedJob("q", ids.get(0).toString())).isEmpty();

        admin.replay(Selection.sentMessages().inQueue("q"), Replay.DEFAULT.asNew(true));
        assertThat(rig.count("failed")).isZero();
    }

    @Test
    void twoRoutesIntoOneQueueCountItsJobsOnce() {
        Map<String, Sender> senders = Map.of(
                "q",
                rig.closing(rig.bull.open()),
                "r",
                rig.closing(rig.bull.queue("q").open()));
        Admin both = outbox.admin().withSenders(() -> senders);

        assertThat(both.status().queues())
                .filteredOn(queue -> queue.downstream() != null)
                .hasSize(1);
        assertThat(both.failedJobs(JOBS, 0, 10).matching()).isEqualTo(4);
        assertThat(both.replay(DEAD, Replay.DEFAULT.dryRun(true)).jobs()).isEqualTo(4);
    }

    @Test
    void aNameThatBullMqRefusesHidesNoOtherQueue() {
        outbox.inTransaction(tx -> outbox.stage(tx, OutboxQueue.of("mail:send", Integer.class), 1));

        assertThat(admin.failedJobs(JOBS, 0, 10).matching()).isEqualTo(4);
        assertThat(admin.status().queues()).hasSize(2).allMatch(queue -> queue.downstreamError() == null);
    }
}
