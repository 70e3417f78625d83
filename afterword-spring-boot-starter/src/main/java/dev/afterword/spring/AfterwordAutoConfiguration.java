package dev.afterword.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.afterword.Inbox;
import dev.afterword.JsonCodec;
import dev.afterword.Outbox;
import dev.afterword.Propagator;
import dev.afterword.admin.Admin;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.config.relay.Senders;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.sql.init.dependency.DatabaseInitializationDependencyConfigurer;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** Sets up an outbox, an inbox and a relay on the application's primary data source, or on each one that it names. */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
            "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
        })
@ConditionalOnBean(DataSource.class)
@Import({
    DatabaseInitializationDependencyConfigurer.class,
    ObservingConfiguration.Metrics.class,
    ObservingConfiguration.Traces.class,
    ThreadLocalsConfiguration.class,
    EndpointsConfiguration.class,
    HealthConfiguration.Boot3.class,
    HealthConfiguration.Boot4.class
})
public final class AfterwordAutoConfiguration {
    private AfterwordAutoConfiguration() {}

    @Bean
    AfterwordProperties afterwordProperties(ConfigurableEnvironment environment) {
        return AfterwordProperties.of(environment);
    }

    @Bean
    TransactionWatch afterwordTransactionWatch() {
        return new TransactionWatch();
    }

    @Bean
    SmartInitializingSingleton afterwordStartChecks(TransactionWatch watch, ConfigurableListableBeanFactory beans) {
        return () -> {
            // Spring Boot gives listeners only to the managers that it makes itself.
            for (var manager : beans.getBeanProvider(PlatformTransactionManager.class)) {
                if (manager instanceof ConfigurableTransactionManager configurable
                        && !configurable.getTransactionExecutionListeners().contains(watch)) {
                    configurable.addListener(watch);
                }
            }
            LateListeners.refuse(beans);
        };
    }

    @Bean
    @ConditionalOnMissingBean
    JsonCodec afterwordJson(ConfigurableListableBeanFactory beans) {
        return Optional.ofNullable(beans.getBeanProvider(JsonMapper.class).getIfUnique())
                .map(JsonCodec::of)
                .or(() -> Optional.ofNullable(
                                beans.getBeanProvider(ObjectMapper.class).getIfUnique())
                        .map(JsonCodec::ofJackson2))
                .orElseGet(JsonCodec::standard);
    }

    @Bean
    @ConditionalOnMissingBean(name = "afterwordMdc")
    Propagator afterwordMdc() {
        return Propagator.mdc();
    }

    @Bean
    @DependsOnDatabaseInitialization
    Outboxes afterwordOutboxes(AfterwordProperties properties, ConfigurableListableBeanFactory beans) {
        var outboxes = new Outboxes(
                SpringDataSource.find(beans, properties.starter().dataSources()),
                pool -> outbox(pool, properties, beans),
                pool -> inbox(pool, properties.config()));
        if (properties.migrate()) {
            outboxes.databases().forEach(database -> database.outbox().migrate());
        }
        return outboxes;
    }

    // On a routing data source this must route too, or its inTransaction would write to the wrong database.
    @Bean
    Outbox afterwordOutbox(Outboxes outboxes, AfterwordProperties properties, ConfigurableListableBeanFactory beans) {
        Outboxes.Database first = outboxes.first();
        return first.url() == null ? first.outbox() : outbox(first.source().pool(), properties, beans);
    }

    private static Outbox outbox(
            DataSource pool, AfterwordProperties properties, ConfigurableListableBeanFactory beans) {
        Outbox.Builder builder = properties.config().outbox(pool).json(beans.getBean(JsonCodec.class));
        beans.getBeanProvider(Propagator.class).orderedStream().forEach(builder::propagator);
        beans.getBeanProvider(OutboxCustomizer.class).orderedStream().forEach(each -> each.customize(builder));
        return builder.build();
    }

    @Bean
    @ConditionalOnMissingBean
    Inbox afterwordInbox(Outboxes outboxes, AfterwordProperties properties) {
        Outboxes.Database first = outboxes.first();
        return first.url() == null ? first.inbox() : inbox(first.source().pool(), properties.config());
    }

    private static Inbox inbox(DataSource pool, RelayConfig config) {
        Inbox.Builder inbox = Inbox.builder(pool);
        Optional.ofNullable(config.schema()).ifPresent(inbox::schema);
        Optional.ofNullable(config.inboxMemory()).ifPresent(inbox::memory);
        return inbox.build();
    }

    @Bean
    Transactions afterwordTransactions(Outboxes outboxes, TransactionWatch watch) {
        return new Transactions(outboxes, watch);
    }

    @Bean
    TransactionManagers afterwordTransactionManagers(ConfigurableListableBeanFactory beans, Outboxes outboxes) {
        return new TransactionManagers(beans, outboxes);
    }

    @Bean
    TransactionalOutbox afterwordTransactionalOutbox(Transactions transactions) {
        return new TransactionalOutbox(transactions);
    }

    @Bean
    EventPublisher afterwordEventPublisher(ObjectProvider<TransactionalOutbox> outbox) {
        return new EventPublisher(SingletonSupplier.of(() -> outbox.getObject())::obtain);
    }

    @Bean
    TransactionalInbox afterwordTransactionalInbox(
            Inbox inbox, Transactions transactions, TransactionManagers managers) {
        boolean replacedByApplication = !managers.beans().containsBean("afterwordInbox");
        return new TransactionalInbox(
                database -> replacedByApplication ? inbox : database.inbox(), transactions, managers);
    }

    @Bean
    HealthReport.Source afterwordHealthReports(Admins admins, OutboxRelay relay, Transactions transactions) {
        return new HealthReport.Source(admins, relay, transactions);
    }

    // A producer need not have the destinations' modules, nor reach their servers.
    @Bean
    Senders afterwordSenders(AfterwordProperties properties) {
        return (properties.relayEnabled() ? properties.config() : RelayConfig.EMPTY).openSenders();
    }

    @Bean
    Admin afterwordAdmin(AfterwordProperties properties, Outboxes outboxes, Senders senders) {
        return properties.config().admin(outboxes.first().outbox()).withSenders(senders::all);
    }

    @Bean
    Admins afterwordAdmins(Outboxes outboxes, Admin admin) {
        return Admins.of(outboxes, admin);
    }

    @Bean
    Monitors afterwordMonitors(AfterwordProperties properties, Outboxes outboxes, Admins admins, OutboxRelay relay) {
        return new Monitors(properties.config(), outboxes.first().outbox(), admins, relay);
    }

    @Bean
    OutboxRelay afterwordRelay(
            ConfigurableListableBeanFactory beans, AfterwordProperties properties, Outboxes outboxes) {
        return new OutboxRelay(beans, properties, outboxes);
    }
}
