package dev.afterword.spring;

import static dev.afterword.spring.Apps.PAID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Propagator;
import dev.afterword.spring.Apps.Paid;
import dev.afterword.test.OutboxKit;
import dev.afterword.testsupport.TestDatabase;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.Transactional;

/** Applications with more than one database. */
class DataSourcesTest {
    private static final ThreadLocal<String> TENANT = new ThreadLocal<>();

    @RegisterExtension
    final TestDatabase other = new TestDatabase();

    @RegisterExtension
    final Apps apps = new Apps();

    private ConfigurableApplicationContext start(List<Class<?>> beans, String... properties) {
        other.execute("create table if not exists orders (id bigint)");
        return apps.database.closing(apps.builder(beans, properties)
                .properties("other.url=" + other.url())
                .run());
    }

    private static List<Object> staged(TestDatabase database) {
        return database.column("select payload->>'orderId' from afterword.messages order by created_at");
    }

    static class Two {
        @Bean
        DataSource shop(@Value("${spring.datasource.url}") String url) {
            return new DriverManagerDataSource(url);
        }

        @Bean
        DataSource billing(@Value("${other.url}") String url) {
            return new DriverManagerDataSource(url);
        }

        @Bean
        JdbcTransactionManager shopManager(@Qualifier("shop") DataSource source) {
            return new JdbcTransactionManager(source);
        }

        @Bean
        JdbcTransactionManager billingManager(@Qualifier("billing") DataSource source) {
            return new JdbcTransactionManager(source);
        }
    }

    static class Work {
        @Transactional("shopManager")
        public void inShop(Runnable work) {
            work.run();
        }

        @Transactional("billingManager")
        public void inBilling(Runnable work) {
            work.run();
        }
    }

    static class Booking {
        @Autowired
        @Qualifier("billing")
        DataSource billing;

        @Once
        @Transactional("billingManager")
        @OutboxHandler("order.paid")
        public void book(Paid paid) {
            new JdbcTemplate(billing).update("insert into orders values (?)", paid.orderId());
        }
    }

    @Test
    void theStartFailsUnlessEveryDataSourceThatNeedsAnOutboxIsNamed() {
        assertThatThrownBy(() -> start(List.of(Two.class, Booking.class)))
                .rootCause()
                .hasMessageContainingAll("afterword.data-sources", "shop", "billing", "@Primary");
        assertThatThrownBy(() -> start(List.of(Two.class), "afterword.data-sources=shopp"))
                .rootCause()
                .hasMessageContaining("no data source shopp");
        assertThatThrownBy(() -> start(List.of(Two.class, Booking.class), "afterword.data-sources=shop"))
                .rootCause()
                .hasMessageContainingAll("Booking.book", "could happen twice");
    }

    @Test
    void refusesToStageInAnInnerTransactionWhoseDataSourceHasNoOutbox() {
        var app = start(List.of(Two.class, Work.class), "afterword.data-sources=shop");
        Work work = app.getBean(Work.class);
        TransactionalOutbox outbox = app.getBean(TransactionalOutbox.class);

        work.inShop(() -> {
            assertThatThrownBy(() -> work.inBilling(() -> outbox.stage(PAID, new Paid(1))))
                    .hasMessageContaining("not on the outbox's data source");
            outbox.stage(PAID, new Paid(2));
        });

        assertThat(staged(apps.database)).containsExactly("2");
    }

    @Test
    void aMessageGoesToTheOutboxOfTheInnermostTransactionAndEachOutboxHasARelay() {
        var app = start(List.of(Two.class, Work.class, Booking.class), "afterword.data-sources=shop,billing");
        Work work = app.getBean(Work.class);
        TransactionalOutbox outbox = app.getBean(TransactionalOutbox.class);

        work.inShop(() -> {
            assertThatThrownBy(() -> work.inBilling(() -> {
                        outbox.stage(PAID, new Paid(1));
                        throw new IllegalStateException("Declined");
                    }))
                    .hasMessage("Declined");
            work.inBilling(() -> {
                outbox.stage(PAID, new Paid(2));
                work.inShop(() -> assertThatThrownBy(() -> outbox.stage(PAID, new Paid(3)))
                        .hasMessageContaining("could belong to either"));
            });
            outbox.stage(PAID, new Paid(4));
        });

        assertThat(staged(apps.database)).containsExactly("4");
        assertThat(staged(other)).containsExactly("2");
        await().untilAsserted(() ->
                assertThat(other.column("select id from orders order by id")).containsExactly(2L, 4L));
        assertThat(Apps.health(app)).startsWith("UP").contains("billing={relay=running");
        assertThat(app.getBean(MeterRegistry.class).get("afterword.store.up").gauges())
                .extracting(gauge -> gauge.getId().getTag("outbox") + " " + gauge.value())
                .containsExactlyInAnyOrder("shop 1.0", "billing 1.0");
    }

    @Test
    void aOnceHandlerUsesTheInboxOfItsOwnTransactionManager() throws Exception {
        var app = start(
                List.of(Two.class, Work.class, Booking.class),
                "afterword.data-sources=shop,billing",
                "afterword.relay.enabled=false");
        OutboxKit kit = OutboxKit.on(apps.database.dataSource()).relay(app.getBean(OutboxRelay.class)::builder);

        kit.deliverTwice(
                () -> app.getBean(Work.class)
                        .inShop(() -> app.getBean(TransactionalOutbox.class).stage(PAID, new Paid(1))),
                () -> assertThat(other.column("select id from orders")).containsExactly(1L));

        assertThat(other.count("select count(*) from afterword.inbox")).isEqualTo(1);
    }

    static class Tenants extends AbstractRoutingDataSource {
        @Override
        protected Object determineCurrentLookupKey() {
            return TENANT.get();
        }
    }

    static class Routed {
        @Bean
        Tenants dataSource(@Value("${spring.datasource.url}") String url, @Value("${other.url}") String otherUrl) {
            var tenants = new Tenants();
            tenants.setDefaultTargetDataSource(new DriverManagerDataSource(url));
            tenants.setTargetDataSources(Map.of(
                    "acme", new DriverManagerDataSource(otherUrl),
                    "default again", new DriverManagerDataSource(url),
                    "replica", new DriverManagerDataSource(url + "&options=-c%20default_transaction_read_only=on")));
            return tenants;
        }

        @Bean
        Propagator tenant() {
            return Propagator.tenant(TENANT::get, TENANT::set);
        }
    }

    static class Ledger {
        @Autowired
        JdbcTemplate jdbc;

        @Once
        @OutboxHandler("order.paid")
        void book(Paid paid) {
            jdbc.update("insert into orders values (?)", paid.orderId());
        }
    }

    @Test
    void eachWritableTargetOfARoutingDataSourceHasAnOutboxAndALaterOneIsRefused() {
        var app = start(List.of(Routed.class, Ledger.class));
        assertThat(app.getBean(Outboxes.class).names()).containsExactly("dataSource", "dataSource[acme]");
        Apps.stage(app, PAID.message(new Paid(1)));
        try {
            TENANT.set("acme");
            Apps.stage(app, PAID.message(new Paid(2)));
            await().untilAsserted(() ->
                    assertThat(other.column("select id from orders")).containsExactly(2L));

            Tenants tenants = app.getBean(Tenants.class);
            tenants.setTargetDataSources(
                    Map.of("acme", new DriverManagerDataSource(other.url() + "&ApplicationName=new")));
            tenants.initialize();
            assertThatThrownBy(() -> Apps.stage(app, PAID.message(new Paid(3)))).hasMessageContaining("has no outbox");
        } finally {
            TENANT.remove();
        }

        await().untilAsserted(() ->
                assertThat(apps.database.column("select id from orders")).containsExactly(1L));
    }
}
