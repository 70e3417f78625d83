package dev.afterword.spring;

import static dev.afterword.spring.Apps.PAID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.afterword.Draft;
import dev.afterword.Outbox;
import dev.afterword.admin.Admin;
import dev.afterword.spring.Apps.Paid;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.event.TransactionalEventListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

class StagingTest {
    @RegisterExtension
    final Apps apps = new Apps();

    static class Shop {
        @Autowired
        TransactionalOutbox outbox;

        @Transactional
        public void pay(long id, Runnable writes) {
            outbox.stage(PAID, new Paid(id));
            writes.run();
        }

        @Transactional(readOnly = true)
        public void payReadOnly() {
            outbox.stage(PAID, new Paid(1));
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void payApart(long id) {
            outbox.stageAll(List.of(PAID.message(new Paid(id))));
        }

        @Transactional(propagation = Propagation.NOT_SUPPORTED)
        public void payOutside() {
            outbox.stage(PAID, new Paid(1));
        }
    }

    static class Listener {
        @TransactionalEventListener
        void afterCommit(Runnable event) {
            event.run();
        }
    }

    private static void fail() {
        throw new IllegalArgumentException("Declined");
    }

    private List<Object> staged() {
        return apps.database.column("select payload->>'orderId' from afterword.messages order by created_at");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMessageSharesTheFateOfItsTransaction(boolean jpa) {
        var app = apps.start(List.of(Shop.class, Listener.class), jpa ? Apps.WITH_JPA : "jdbc=true");
        assertThat(app.getBean(PlatformTransactionManager.class) instanceof JpaTransactionManager)
                .isEqualTo(jpa);
        Shop shop = app.getBean(Shop.class);
        Consumer<Long> insert = jpa
                ? id -> SharedEntityManagerCreator.createSharedEntityManager(app.getBean(EntityManagerFactory.class))
                        .persist(new Invoice(id))
                : id -> app.getBean(JdbcTemplate.class).update("insert into orders values (?)", id);

        shop.pay(1, () -> insert.accept(1L));
        assertThatThrownBy(() -> shop.pay(2, () -> {
                    insert.accept(2L);
                    shop.payApart(3);
                    shop.pay(4, StagingTest::fail);
                }))
                .hasMessage("Declined");

        assertThat(apps.database.column("select id from orders")).containsExactly(1L);
        assertThat(staged()).containsExactly("1", "3");
        assertRefusals(app, shop);
    }

    private void assertRefusals(ConfigurableApplicationContext app, Shop shop) {
        assertThatThrownBy(() -> app.getBean(TransactionalOutbox.class).stage(PAID, new Paid(1)))
                .isInstanceOf(IllegalTransactionStateException.class)
                .hasMessageContaining("@Transactional");
        assertThatThrownBy(shop::payReadOnly).hasMessageContaining("read-only");
        assertThatThrownBy(() -> shop.pay(5, shop::payOutside)).hasMessageContaining("no transaction");

        var refusals = new ArrayList<Throwable>();
        Runnable late = () -> {
            refusals.add(catchThrowable(() -> shop.pay(7, () -> {})));
            shop.payApart(8);
        };
        shop.pay(6, () -> {
            app.publishEvent(late);
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    late.run();
                }
            });
        });
        assertThat(refusals).hasSize(2).allSatisfy(e -> assertThat(e).hasMessageContaining("already ended"));
        assertThat(staged()).containsExactly("1", "3", "6", "8", "8");
    }

    /** The first writer stages first and commits last, and takes its row lock only when JPA flushes. */
    @Test
    void underJpaTheMessagesOfAKeyFollowTheOrderOfTheCommits() {
        var app = apps.start(Apps.WITH_JPA);
        var entities = SharedEntityManagerCreator.createSharedEntityManager(app.getBean(EntityManagerFactory.class));
        TransactionalOutbox outbox = app.getBean(TransactionalOutbox.class);
        apps.database.execute("insert into orders values (1)");
        var ids = new ArrayList<UUID>();

        Apps.transaction(app).executeWithoutResult(tx -> {
            Invoice order = entities.find(Invoice.class, 1L);
            ids.add(outbox.stage(PAID.message(new Paid(1)).withKey("order-1")));
            CompletableFuture.runAsync(() -> Apps.transaction(app).executeWithoutResult(overlapping -> {
                        entities.find(Invoice.class, 1L).status = "cancelled";
                        ids.add(0, outbox.stage(PAID.message(new Paid(2)).withKey("order-1")));
                    }))
                    .join();
            order.status = "paid";
        });

        assertThat(apps.database.column("select status from orders")).containsExactly("paid");
        assertThat(apps.database.column("select id from afterword.messages order by created_at"))
                .isEqualTo(ids);
    }

    @Test
    void underJpaAKeyedMessageWithADedupeKeyTakesTheRowLockFirstAndOthersKeepTheirOrder() {
        var app = apps.start(Apps.WITH_JPA);
        var entities = SharedEntityManagerCreator.createSharedEntityManager(app.getBean(EntityManagerFactory.class));
        TransactionalOutbox outbox = app.getBean(TransactionalOutbox.class);
        apps.database.execute("insert into orders values (1)");
        LongFunction<Draft> keyed = id -> PAID.message(new Paid(id)).withKey("order-1");

        Apps.transaction(app).executeWithoutResult(tx -> {
            Invoice order = entities.find(Invoice.class, 1L);
            order.status = "paid";
            outbox.stage(keyed.apply(1));
            outbox.stage(keyed.apply(2).withDedupeKey("paid"));
            assertThat(apps.database.column("select id from orders for update skip locked"))
                    .isEmpty();
            assertThat(outbox.cancel(outbox.stage(keyed.apply(3)))).isTrue();
            order.status = "shipped";
            order.afterUpdate = () -> outbox.stage(keyed.apply(5).withDedupeKey("shipped"));
            outbox.stage(keyed.apply(4));
        });
        Apps.transaction(app).executeWithoutResult(tx -> {
            outbox.stage(keyed.apply(6));
            tx.setRollbackOnly();
        });

        var delivered = new CopyOnWriteArrayList<Long>();
        app.getBean(Outbox.class)
                .relay()
                .route(PAID, message -> delivered.add(message.payload().orderId()))
                .drain();
        assertThat(delivered).containsExactly(1L, 2L, 4L, 5L);
    }

    @Test
    void aNestedRollbackTakesOnlyItsOwnMessage() {
        var app = apps.start(List.of(Shop.class));
        Shop shop = app.getBean(Shop.class);
        TransactionTemplate nested = Apps.transaction(app);
        nested.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED);

        shop.pay(1, () -> {
            nested.executeWithoutResult(tx -> shop.pay(2, tx::setRollbackOnly));
            nested.executeWithoutResult(tx -> shop.pay(3, () -> {}));
            shop.pay(4, () -> {});
        });

        assertThat(staged()).containsExactly("1", "3", "4");
    }

    @Test
    void refusesATransactionOnAnotherDataSourceWhoseCommitWouldNotCoverTheMessage() {
        var app = apps.start("spring.datasource.hikari.auto-commit=false");
        var other = new TransactionTemplate(new DataSourceTransactionManager(apps.database.dataSource()));

        other.executeWithoutResult(tx -> {
            app.getBean(JdbcTemplate.class).execute("select 1");
            assertThatThrownBy(() -> app.getBean(TransactionalOutbox.class).stage(PAID, new Paid(1)))
                    .hasMessageContaining("not on the outbox's data source");
        });
    }

    @Test
    void stagingUsesOnlyTheCallersConnection() {
        var app = apps.start(List.of(Shop.class), "spring.datasource.hikari.maximum-pool-size=1");

        LongStream.range(0, 20).forEach(id -> app.getBean(Shop.class).pay(id, () -> {}));

        assertThat(apps.messages()).isEqualTo(20);
    }

    static class Proxied {
        @Bean
        DataSource dataSource(@Value("${spring.datasource.url}") String url) {
            var pool = new PGSimpleDataSource();
            pool.setUrl(url);
            return new TransactionAwareDataSourceProxy(new LazyConnectionDataSourceProxy(pool));
        }
    }

    @Test
    void behindATransactionAwareProxyAfterwordsOwnWorkNeverJoinsTheCallersTransaction() {
        var app = apps.start(List.of(Proxied.class, Shop.class));
        Shop shop = app.getBean(Shop.class);

        shop.pay(1, () -> {});
        assertThatThrownBy(() -> shop.pay(2, () -> {
                    app.getBean(Admin.class).pause("order.paid");
                    fail();
                }))
                .hasMessage("Declined");

        assertThat(staged()).containsExactly("1");
        assertThat(app.getBean(Admin.class).resume("order.paid")).isTrue();
    }
}
