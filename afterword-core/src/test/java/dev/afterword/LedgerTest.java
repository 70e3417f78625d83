package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing is lost: what arrives is compared with a ledger written in the same transactions. */
class LedgerTest {
    private static final String LOST = "select count(*) from (select id from ledger except select id from received) x";
    private static final String PHANTOM =
            "select count(*) from (select id from received except select id from ledger) x";
    private static final int STEPS = 3000;

    @RegisterExtension
    final Fixture f = new Fixture();

    @BeforeEach
    void createTables() {
        f.db.execute("create table ledger (id uuid); " + RelayProcess.TABLE);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void everyCommittedMessageArrivesThoughRelaysAreKilled(long seed) throws Exception {
        var relays = new ArrayDeque<>(List.of(RelayProcess.start(f.db), RelayProcess.start(f.db)));
        var writers = new Writers(seed);
        for (int round = 0; round < 4; round++) {
            relays.getFirst().awaitOutput("started");
            writers.run(STEPS / 4);
            relays.removeFirst().kill();
            relays.addLast(RelayProcess.start(f.db));
        }
        writers.commitAll();

        assertThat(f.db.count("select count(*) from ledger")).isGreaterThan(500);
        await().untilAsserted(() -> assertThat(f.db.count(LOST)).isZero());
        assertThat(f.db.count(PHANTOM)).isZero();
    }

    /** The snapshot's xmax looks like a horizon, but a writer that is still running can be above it. */
    @ParameterizedTest
    @ValueSource(strings = {"pg_snapshot_xmax(pg_current_snapshot())", "'3'::xid8"})
    void ledgerShowsLossesWhenTheGapRuleIsBroken(String horizon) throws Exception {
        String seal = (String) f.db.column("select pg_get_functiondef('afterword.store_gaps'::regproc)")
                .get(0);
        String broken = seal.replace("- seen), pg_current_xact_id()", "- seen), " + horizon);
        assertThat(broken).isNotEqualTo(seal);
        f.db.execute(broken);

        var writers = new Writers(1);
        writers.run(STEPS);
        writers.commitAll();
        f.outbox
                .relay()
                .route(NUMBERS, message -> f.db.execute("insert into received values (?)", message.id()))
                .drain();

        assertThat(f.db.count(LOST)).isPositive();
    }

    /** Overlapping transactions, interleaved by the seed. One of them is slow to commit. */
    private final class Writers {
        private final Random random;
        private final List<Connection> connections = new ArrayList<>();

        Writers(long seed) throws SQLException {
            random = new Random(seed);
            for (int i = 0; i < 4; i++) {
                connections.add(f.db.begin());
            }
        }

        void run(int steps) throws SQLException {
            for (int i = 0; i < steps; i++) {
                Connection tx = connections.get(random.nextInt(40) == 0 ? 0 : 1 + random.nextInt(3));
                switch (random.nextInt(12)) {
                    case 0, 1, 2 -> stage(tx);
                    case 3 -> TestDatabase.execute(tx, "select pg_current_xact_id()");
                    case 4 -> {
                        Savepoint savepoint = tx.setSavepoint();
                        stage(tx);
                        tx.rollback(savepoint);
                    }
                    case 5 -> tx.rollback();
                    case 6, 7, 8 -> tx.commit();
                    // As any relay might at this moment; a small limit ends passes in the middle of the gaps.
                    default -> f.db.execute("select afterword.seal(?)", random.nextBoolean() ? 2 : 1000);
                }
            }
        }

        void commitAll() throws SQLException {
            for (Connection tx : connections) {
                tx.commit();
            }
        }

        private void stage(Connection tx) throws SQLException {
            var drafts = IntStream.range(0, 1 + random.nextInt(2))
                    .mapToObj(NUMBERS::message)
                    .toList();
            for (UUID id : f.outbox.stageAll(tx, drafts)) {
                TestDatabase.execute(tx, "insert into ledger values (?)", id);
            }
        }
    }
}
