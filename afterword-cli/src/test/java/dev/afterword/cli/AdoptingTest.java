package dev.afterword.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.OutboxJobs;
import org.junit.jupiter.api.Test;

/** Pointing the command line at an outbox table that exists already. */
class AdoptingTest extends WithCli {
    @Test
    void whatInspectPrintsRelaysTheUnsentRows() throws Exception {
        database.execute("""
                create table "Events" (id serial, "eventType" text default 'shop.Orders$Paid', body jsonb, state text default 'NEW');
                insert into "Events" (body, state) values ('"old"', 'DONE'), ('"waiting"', default)
                """);
        Receiver receiver = receiver();

        String file = cli("inspect", "Events").ok().out();
        assertThat(file).startsWith("# 1 row of Events would be sent.").contains("create index");
        relay(file.replace("${WEBHOOK_URL}", "%s").replace(", secret: \"${WEBHOOK_SECRET}\"", ""), receiver.url());

        receiver.awaitRequest("waiting");
        assertThat(database.count("select count(*) from afterword.messages")).isOne();
        assertThat(cli("status").ok().out()).contains("Capture poll:events: being read");
    }

    @Test
    void rowsOwnIdIsListedShownAndReplayed() {
        database.execute(OutboxJobs.CREATE + "; alter table outbox_jobs alter id type text");
        database.execute("insert into outbox_jobs (id, queue, payload, status) values ('cm4x1k2', 'q', '7', 'failed')");

        assertThat(cli("dead", "--table", "outbox_jobs").ok().out()).contains("cm4x1k2");
        assertThat(cli("show", "cm4x1k2", "--table", "outbox_jobs").ok().out()).contains("failed");
        assertThat(cli("show", "cm4x1k3", "--table", "outbox_jobs").err()).contains("There is no message cm4x1k3");
        cli("replay", "cm4x1k2", "--table", "outbox_jobs").ok();

        assertThat(database.column("select status::text from outbox_jobs")).containsExactly("pending");
    }

    @Test
    void settingsThatContradictEachOtherAreNamed() throws Exception {
        String queues = "queues: {q: {webhook: {url: 'http://127.0.0.1:9'}}}\n";

        assertThat(cli("relay", "--check", "--config", config(queues + "capture: {table: t, queue: q, topic: t}"))
                        .err())
                .contains("set only one of");
        assertThat(cli(
                                "relay",
                                "--check",
                                "--config",
                                config(queues + "capture: {table: t, mark: {column: s, sent: a}}"))
                        .err())
                .contains("capture.mark", "unsent and sent");
        cli("relay", "--check", "--config", config(queues + "capture: {table: t, mark: delete}"))
                .ok();
    }
}
