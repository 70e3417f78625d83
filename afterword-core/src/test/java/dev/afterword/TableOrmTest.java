package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import dev.afterword.testsupport.Orms;
import dev.afterword.testsupport.TestDatabase;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Status tables as ORMs write them, relayed with no setting. */
class TableOrmTest {
    private static final String WITHOUT_ZONES = """
            create table "OutboxJob" (
                id text primary key default md5(random()::text), queue text default 'numbers', payload jsonb default '1',
                status text default 'PENDING', priority integer default 0, attempts integer default 0,
                "processingStartedAt" timestamp(3), "dispatchedAt" timestamp(3), "failedAt" timestamp(3),
                "errorMessage" varchar(255), "createdAt" timestamp(3) default current_timestamp)
            """;

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    @Test
    void prismasTableAndRows() throws Exception {
        var orms = new Orms(db);
        db.execute(orms.prismaDdl("""
                enum JobState {
                  PENDING
                  PROCESSING
                  COMPLETED
                  FAILED
                }
                model OutboxJob {
                  id                  String    @id @default(cuid())
                  queue               String
                  payload             Json
                  status              JobState  @default(PENDING)
                  priority            Int       @default(0)
                  attempts            Int       @default(0)
                  processingStartedAt DateTime?
                  dispatchedAt        DateTime?
                  failedAt            DateTime?
                  errorMessage        String?   @db.VarChar(255)
                  createdAt           DateTime  @default(now())
                  @@index([status, priority, createdAt])
                }
                """));
        orms.run("""
                import { PrismaPg } from "@prisma/adapter-pg";
                import { PrismaClient } from "./prisma/index.js";
                const prisma = new PrismaClient({ adapter: new PrismaPg({ connectionString: process.env.DATABASE_URL }) });
                await prisma.outboxJob.create({ data: { queue: "numbers", payload: 1 } });
                await prisma.$disconnect();
                """);

        rowLivesItsWholeLife("COMPLETED");
    }

    @Test
    void drizzlesTable() throws Exception {
        db.execute(new Orms(db).drizzleDdl("""
                import * as pg from "drizzle-orm/pg-core";
                export const status = pg.pgEnum("outbox_status", ["pending", "processing", "completed", "failed"]);
                export const outbox = pg.pgTable("OutboxJob", {
                  id: pg.bigserial({ mode: "number" }).primaryKey(),
                  queue: pg.text().notNull(),
                  payload: pg.jsonb().notNull(),
                  status: status().notNull().default("pending"),
                  priority: pg.integer().notNull().default(0),
                  attempts: pg.integer().notNull().default(0),
                  processingStartedAt: pg.timestamp(),
                  dispatchedAt: pg.timestamp(),
                  failedAt: pg.timestamp(),
                  errorMessage: pg.varchar({ length: 255 }),
                  createdAt: pg.timestamp().notNull().defaultNow(),
                }, (t) => [pg.index().on(t.status, t.priority, t.createdAt)]);
                """));
        db.execute("insert into \"OutboxJob\" (queue, payload) values ('numbers', '1')");

        rowLivesItsWholeLife("completed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Asia/Tokyo", "America/Los_Angeles"})
    void zoneOfNoSessionStallsOrHastensARow(String zone) {
        db.execute(WITHOUT_ZONES);
        var pool = db.pool(config -> config.setConnectionInitSql("set timezone = '" + zone + "'"));
        TestDatabase.execute(pool, """
                insert into "OutboxJob" (id) values ('by default');
                insert into "OutboxJob" (id, status, attempts, "processingStartedAt", "createdAt")
                select id, status, 1, utc - age::interval, utc from (values
                    ('lease lives', 'PROCESSING', '1s'), ('lease ran out', 'PROCESSING', '1h'),
                    ('backoff runs', 'PENDING', '1s'), ('backoff ended', 'PENDING', '2h'),
                    ('east lease lives', 'PROCESSING', '-8:59:58.765'), ('east lease ran out', 'PROCESSING', '-8:55:01.234'),
                    ('east attempt', 'PENDING', '-8:59:58.765')) as rows (id, status, age),
                    timezone('UTC', now()) as utc
                """);
        Outbox outbox = Outbox.builder(pool).table("OutboxJob").build();
        outbox.inTransaction(tx -> outbox.stage(tx, NUMBERS, 2));
        var seen = new CopyOnWriteArrayList<String>();
        Relay.Builder relay = outbox.relay()
                .route(Route.to(NUMBERS, message -> {
                            seen.add(message.headers().getOrDefault("afterword-row-id", "staged"));
                            if (message.payload() == 2) {
                                throw new RetryAfterException(Duration.ofHours(3), "later");
                            }
                        })
                        .with(RouteOptions.DEFAULT.withRetry(
                                new RetryPolicy(5, Duration.ofHours(1), Duration.ofHours(1)))));
        relay.drain();
        relay.drain();

        assertThat(seen)
                .containsExactlyInAnyOrder(
                        "by default", "staged", "lease ran out", "backoff ended", "east lease ran out", "east attempt");
        assertThat(outbox.admin().status().lag()).isBetween(Duration.ZERO, Duration.ofMinutes(5));
        assertThat(outbox.admin().prune(Duration.ofHours(1), null)).isZero();
        assertThat(outbox.admin().prune(Duration.ofSeconds(0), null)).isPositive();
    }

    @Test
    void rowWrittenEastOfUtcShowsItsLag() {
        db.execute(WITHOUT_ZONES);
        db.execute(
                "insert into \"OutboxJob\" (\"createdAt\") values (timezone('Asia/Kolkata', now()) - interval '10 min')");

        assertThat(outbox().admin().status().lag()).isBetween(Duration.ofMinutes(9), Duration.ofMinutes(14));
    }

    private void rowLivesItsWholeLife(String completed) {
        String rowId = (String) db.column("select id::text from \"OutboxJob\"").get(0);
        var seen = new CopyOnWriteArrayList<Message<Integer>>();
        Relay.Builder relay = outbox().relay()
                .route(Route.to(NUMBERS, message -> {
                            seen.add(message);
                            if (seen.size() == 1) {
                                throw new IOException("long ".repeat(100));
                            }
                        })
                        .with(RouteOptions.DEFAULT.withRetry(
                                new RetryPolicy(1, Duration.ofSeconds(1), Duration.ofSeconds(1)))));
        relay.drain();
        UUID id = seen.get(0).id();
        assertThat(seen.get(0).headers()).containsEntry("afterword-row-id", rowId);
        assertThat(outbox().admin().dead(Selection.deadLetters(), null, 5).messages())
                .extracting(StoredMessage::id)
                .containsExactly(id);
        assertThat(outbox().admin().show(id).orElseThrow().message().error()).hasSize(255);

        Admin admin = outbox().admin();
        assertThat(admin.messageId(rowId)).isEqualTo(id);
        assertThat(admin.show(id).orElseThrow().message().rowId()).isEqualTo(rowId);
        admin.replay(Selection.deadLetters().withIds(List.of(id)), Replay.DEFAULT);
        relay.drain();
        admin.replay(Selection.sentMessages().withIds(List.of(id)), Replay.DEFAULT.asNew(true));
        UUID staged = outbox().fromTransaction(tx -> outbox().stage(tx, NUMBERS, 2));
        relay.drain();

        assertThat(seen).extracting(Message::id).hasSize(4).startsWith(id, id).contains(staged);
        assertThat(db.column("select status::text from \"OutboxJob\""))
                .containsExactly(completed, completed, completed);
        assertThat(admin.doctor()).noneMatch(finding -> finding.level() == Admin.Finding.Level.PROBLEM);
        assertThat(admin.prune(Duration.ZERO, null)).isEqualTo(3);
    }

    private Outbox outbox() {
        return Outbox.builder(db.dataSource()).table("OutboxJob").build();
    }
}
