package dev.afterword.spring;

import static dev.afterword.spring.Apps.PAID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.spring.Apps.Paid;
import dev.afterword.testsupport.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;

class FailuresTest {
    @RegisterExtension
    final Apps apps = new Apps();

    static class Failing {
        @Autowired
        JdbcTemplate jdbc;

        @Once
        @OutboxHandler("order.paid")
        void book(Paid paid) {
            jdbc.update("insert into orders values (-1)");
            throw new IllegalStateException("Declined");
        }
    }

    @Test
    void aThousandFailingHandlersBesideBusinessWritesNeitherEmptyNorChangeAPoolOfTwo() throws SQLException {
        var app = apps.start(
                List.of(Failing.class),
                "spring.datasource.hikari.maximum-pool-size=2",
                "afterword.queues.order.paid.concurrency=16",
                "afterword.queues.order.paid.retry.attempts=1");
        HikariDataSource pool = app.getBean(HikariDataSource.class);
        List<String> before = settingsOfBoth(app.getBean(OutboxRelay.class), pool);

        LongStream.range(0, 100)
                .forEach(id -> Apps.transaction(app).executeWithoutResult(tx -> {
                    app.getBean(JdbcTemplate.class).update("insert into orders values (?)", id);
                    app.getBean(TransactionalOutbox.class)
                            .stageAll(Collections.nCopies(10, PAID.message(new Paid(id))));
                }));

        await().until(() -> apps.database.count(
                        "select count(*) from afterword.messages where status = 'failed' and error_message like '%Declined'")
                == 1000);
        assertThat(apps.database.count("select count(*) from orders")).isEqualTo(100);
        assertThat(settingsOfBoth(app.getBean(OutboxRelay.class), pool)).isEqualTo(before);
    }

    // Both can be borrowed at once only if neither has leaked.
    private static List<String> settingsOfBoth(OutboxRelay relay, DataSource pool) throws SQLException {
        relay.stop();
        try (Connection one = pool.getConnection();
                Connection other = pool.getConnection()) {
            return List.of(settings(one), settings(other));
        } finally {
            relay.start();
        }
    }

    private static String settings(Connection connection) throws SQLException {
        return connection.getAutoCommit() + " " + connection.getNetworkTimeout()
                + TestDatabase.execute(connection, """
                        select name || setting from pg_settings where source = 'session' and name <> 'transaction_isolation'
                        union all select pg_listening_channels()
                        union all select locktype from pg_locks where pid = pg_backend_pid() and locktype = 'advisory'
                        """);
    }

    static class Receipts {
        @OutboxHandler("order.paid")
        void send(Paid paid) {}
    }

    @Test
    void healthShowsADatabaseThatOnlyReadsWhileItLastsAndDeliveryResumes() throws SQLException {
        var app = apps.start(List.of(Receipts.class));
        Connection operator = apps.database.closing(DriverManager.getConnection(apps.database.directUrl()));

        makeReadOnly(operator, true);
        TestDatabase.execute(operator, "select afterword.stage('order.paid', '{\"orderId\": 1}')");
        await().untilAsserted(
                        () -> assertThat(Apps.health(app)).startsWith("UNKNOWN").contains("read-only"));

        makeReadOnly(operator, false);
        await().untilAsserted(() -> assertThat(TestDatabase.execute(operator, "select status from afterword.messages"))
                .containsExactly("completed"));
        await().untilAsserted(() -> assertThat(Apps.health(app)).startsWith("UP"));
    }

    private void makeReadOnly(Connection operator, boolean readOnly) throws SQLException {
        TestDatabase.execute(
                operator,
                "alter database %s set default_transaction_read_only = %s".formatted(apps.database.name(), readOnly));
        TestDatabase.execute(operator, """
                select pg_terminate_backend(pid) from pg_stat_activity
                where datname = current_database() and pid <> pg_backend_pid()
                """);
    }
}
