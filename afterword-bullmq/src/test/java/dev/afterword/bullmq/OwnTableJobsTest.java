package dev.afterword.bullmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.Outbox;
import dev.afterword.RejectedException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.destination.Sender;
import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The jobs of a table whose ids are texts have those ids, and operators reach them by these. */
class OwnTableJobsTest {
    @RegisterExtension
    final Rig rig = new Rig();

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    @Test
    void failedJobIsShownReplayedAndReplacedByItsRowsId() {
        db.execute(OutboxJobs.CREATE + "; alter table outbox_jobs alter id type text");
        db.execute("insert into outbox_jobs (id, queue, payload) values ('first', 'q', '1'), ('second', 'q', '2')");
        Outbox outbox = Outbox.builder(db.dataSource()).table(OutboxJobs.NAME).build();
        outbox.relay().route(Rig.QUEUE, rig.bull).drain();
        Workers workers = rig.work(job -> {
            throw new RejectedException("no paper for " + job.id());
        });
        rig.awaitCount("failed", 2);
        workers.close();
        Sender sender = rig.closing(rig.bull.open());
        Admin admin = outbox.admin().withSenders(() -> Map.of("*", sender));

        assertThat(admin.show(admin.messageId("first")).orElseThrow().why()).contains("no paper for first");
        Admin.Result replayed = admin.replay(Selection.deadLetters().withId(admin.messageId("first")), Replay.DEFAULT);
        assertThat(replayed.jobs()).isOne();
        assertThat(replayed.skipped()).isEmpty();

        admin.replay(Selection.sentMessages().withId(admin.messageId("second")), Replay.DEFAULT.asNew(true));
        assertThat(rig.count("failed")).isZero();
    }
}
