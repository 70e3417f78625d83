package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code inTransaction} returns normally only if all that the work did is committed. */
class TransactionTest {
    @RegisterExtension
    final Fixture f = new Fixture();

    @Test
    void aRollbackByTheWorkIsAnErrorAndCommitsNothing() {
        List<SqlWork<SQLException>> rollbacks = List.of(
                Connection::rollback,
                tx -> TestDatabase.execute(tx, "ROLLBACK"),
                tx -> TestDatabase.execute(tx, "select 1; abort and chain"),
                tx -> tx.createStatement().execute("rollback"));
        for (SqlWork<SQLException> rollback : rollbacks) {
            for (boolean goesOn : List.of(false, true)) {
                assertThatThrownBy(() -> f.outbox.inTransaction(tx -> {
                            f.outbox.stage(tx, NUMBERS, 1);
                            rollback.run(tx);
                            if (goesOn) {
                                f.outbox.stage(tx, NUMBERS, 2);
                            }
                        }))
                        .hasMessageContaining("must be left open");
            }
        }
        assertThat(f.count("pending")).isZero();
    }

    @Test
    void theWorkMayChooseItsIsolationUseSavepointsAndCommitOnTheWay() throws SQLException {
        f.outbox.inTransaction(tx -> {
            tx.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            Savepoint before = tx.setSavepoint();
            f.outbox.stage(tx, NUMBERS, 1);
            assertThatThrownBy(() -> TestDatabase.execute(tx, "select 1 / 0")).isInstanceOf(SQLException.class);
            tx.rollback(before);
            f.outbox.stage(tx, NUMBERS, 2);
            tx.commit();

            tx.createStatement().execute("set transaction isolation level repeatable read");
            f.outbox.stage(tx, NUMBERS, 3);
        });

        assertThat(f.db.column("select payload::text from afterword.messages")).containsExactlyInAnyOrder("2", "3");
    }
}
