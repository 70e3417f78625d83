package dev.afterword.spring;

import static dev.afterword.spring.Apps.PAID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Outbox;
import dev.afterword.spring.Apps.Paid;
import dev.afterword.testsupport.OutboxJobs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class SchemaTest {
    @RegisterExtension
    final Apps apps = new Apps();

    @TempDir
    Path folder;

    static class Receipts {
        @OutboxHandler("order.paid")
        void send(Paid paid) {}
    }

    private void assertDelivers(String... properties) {
        Apps.stage(apps.start(List.of(Receipts.class), properties), PAID.message(new Paid(1)));
        apps.awaitStatuses("completed");
    }

    @Test
    void flywayMayOwnTheSchema() throws IOException {
        apps.database.execute("drop table orders");
        Files.writeString(folder.resolve("V1__afterword.sql"), Outbox.migrationSql("afterword"));

        assertDelivers(
                "afterword.migrate=false",
                "spring.flyway.enabled=true",
                "spring.flyway.locations=filesystem:" + folder);
    }

    @Test
    void liquibaseMayOwnTheSchemaAndGoesFirstEvenIfAfterwordMigratesToo() throws IOException {
        Path changes = Files.writeString(
                folder.resolve("changes.sql"),
                "--liquibase formatted sql\n--changeset shop:afterword-1 splitStatements:false stripComments:false\n"
                        + Outbox.migrationSql("afterword"));

        assertDelivers("spring.liquibase.enabled=true", "spring.liquibase.change-log=" + changes.toUri());
    }

    @Test
    void aMissingSchemaStopsTheStartWithTheRemedy() {
        assertThatThrownBy(() -> apps.start(List.of(Receipts.class), "afterword.migrate=false"))
                .hasStackTraceContaining("is not installed");
    }

    @Test
    void createsNothingBesideATableOfTheUsersOwn() {
        apps.database.execute(OutboxJobs.CREATE);

        Apps.stage(
                apps.start(List.of(Receipts.class), "afterword.table=" + OutboxJobs.NAME), PAID.message(new Paid(1)));

        await().until(() -> apps.database.count("select count(dispatched_at) from " + OutboxJobs.NAME) == 1);
        assertThat(apps.database.column("select to_regnamespace('afterword')")).containsOnlyNulls();
    }

    @Test
    void pollsATableWhoseMarkIsASingleValue() {
        apps.database.execute(
                "create table events as select 1 as id, '{\"orderId\": 1}'::jsonb as payload, false as done");

        apps.start(
                List.of(Receipts.class),
                "afterword.capture.table=events",
                "afterword.capture.mark=done",
                "afterword.capture.queue=order.paid");

        apps.awaitStatuses("completed");
    }

    @Test
    void capturesATableWithThePoolsUrl() {
        apps.database.execute("""
                create table outboxevent (id uuid primary key, aggregatetype text, aggregateid text, type text, payload jsonb);
                insert into outboxevent values (gen_random_uuid(), 'order.paid', '1', 'paid', '{"orderId": 1}')
                """);

        apps.start(List.of(Receipts.class), "afterword.capture.table=outboxevent");

        apps.awaitStatuses("completed");
    }
}
