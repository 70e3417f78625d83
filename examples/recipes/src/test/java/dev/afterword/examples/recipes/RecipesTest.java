package dev.afterword.examples.recipes;

import static dev.afterword.examples.recipes.Payments.PAID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.examples.recipes.Payments.OrderPaid;
import dev.afterword.test.OutboxKit;
import dev.afterword.testsupport.Node;
import dev.afterword.testsupport.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import org.hibernate.cfg.Configuration;
import org.hibernate.cfg.JdbcSettings;
import org.jdbi.v3.core.Jdbi;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each recipe commits one payment and rolls another back. */
class RecipesTest {
    @RegisterExtension
    final OutboxKit kit = OutboxKit.embedded();

    @BeforeEach
    void createTable() {
        kit.sql("create table payment (order_id bigint primary key)");
    }

    @Test
    void jdbc() throws Exception {
        assertAtomic(new JdbcPayments(kit.dataSource(), kit.outbox()));
    }

    @Test
    void jooq() throws Exception {
        assertAtomic(new JooqPayments(DSL.using(kit.dataSource(), SQLDialect.POSTGRES), kit.outbox()));
    }

    @Test
    void jdbi() throws Exception {
        assertAtomic(new JdbiPayments(Jdbi.create(kit.dataSource()), kit.outbox()));
    }

    @Test
    void hibernate() throws Exception {
        var configuration = new Configuration().addAnnotatedClass(Payment.class);
        configuration.getProperties().put(JdbcSettings.JAKARTA_NON_JTA_DATASOURCE, kit.dataSource());
        try (var sessions = configuration.buildSessionFactory()) {
            assertAtomic(new HibernatePayments(sessions, kit.outbox()));
        }
    }

    @Test
    void trigger() throws Exception {
        kit.sql(Files.readString(Path.of("src/main/sql/trigger.sql")));

        assertAtomic((orderId, rest) -> kit.outbox().inTransaction(tx -> {
            TestDatabase.execute(tx, "insert into payment values (?)", orderId);
            rest.run();
        }));
    }

    @Test
    void node() throws Exception {
        String program = Files.readString(Path.of("src/main/js/pay.js")) + """
                const client = new (require('pg').Client)(process.argv[1]);
                client.connect()
                  .then(() => pay(client, 1, () => {}))
                  .then(() => pay(client, 2, () => { throw new Error('Declined'); }))
                  .catch(error => console.log(error.message))
                  .finally(() => client.end());
                """;
        try (var node = Node.start(program, kit.url().substring("jdbc:".length()))) {
            node.process().waitFor();
            assertThat(node.output()).contains("Declined");
        }
        assertOnlyTheFirstRemains();
    }

    private void assertAtomic(Payments payments) throws Exception {
        payments.pay(1, () -> {});
        assertThatThrownBy(() -> payments.pay(2, () -> {
                    throw new IllegalStateException("Declined");
                }))
                .hasMessage("Declined");
        assertOnlyTheFirstRemains();
    }

    private void assertOnlyTheFirstRemains() {
        assertThat(kit.sql("select order_id from payment")).containsExactly("1");
        kit.assertStaged(PAID, new OrderPaid(1));
    }
}
