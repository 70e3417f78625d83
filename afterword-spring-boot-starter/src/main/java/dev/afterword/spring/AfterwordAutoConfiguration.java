package dev.afterword.spring;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.afterword.Inbox;
import dev.afterword.JsonCodec;
import dev.afterword.Outbox;
import dev.afterword.admin.Admin;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.config.relay.Senders;
import java.util.Optional;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.sql.init.dependency.DatabaseInitializationDependencyConfigurer;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.DependsOn;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.json.JsonMapper;

/** An outbox, an inbox and a relay on the application's primary data source. */
@AutoConfiguration(
        afterName = {
            "org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration",
            "org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration"
        })
@ConditionalOnSingleCandidate(DataSource.class)
@Import({
    DatabaseInitializationDependencyConfigurer.class,
    ObservingConfiguration.Metrics.class,
    ObservingConfiguration.Traces.class,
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
    Transactions afterwordTransactions(DataSource source) {
        return new Transactions(source);
    }

    // Spring Boot gives listeners only to the managers that it makes itself.
    @Bean
    SmartInitializingSingleton afterwordTransactionWatch(
            Transactions transactions, ObjectProvider<PlatformTransactionManager> managers) {
        return () -> managers.forEach(manager -> {
            if (manager instanceof ConfigurableTransactionManager configurable
                    && !configurable.getTransactionExecutionListeners().contains(transactions)) {
                configurable.addListener(transactions);
            }
        });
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
    @DependsOnDatabaseInitialization
    Outbox afterwordOutbox(
            AfterwordProperties properties,
            Transactions transactions,
            JsonCodec json,
            ObjectProvider<OutboxCustomizer> customizers) {
        Outbox.Builder builder = properties.config().outbox(transactions.pool()).json(json);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        Outbox outbox = builder.build();
        if (properties.migrate()) {
            outbox.migrate();
        }
        return outbox;
    }

    @Bean
    TransactionalOutbox afterwordTransactionalOutbox(Outbox outbox, Transactions transactions) {
        return new TransactionalOutbox(outbox, transactions);
    }

    @Bean
    @ConditionalOnMissingBean
    @DependsOn("afterwordOutbox")
    Inbox afterwordInbox(AfterwordProperties properties, Transactions transactions) {
        Inbox.Builder inbox = Inbox.builder(transactions.pool());
        Optional.ofNullable(properties.config().schema()).ifPresent(inbox::schema);
        Optional.ofNullable(properties.config().inboxMemory()).ifPresent(inbox::memory);
        return inbox.build();
    }

    @Bean
    TransactionalInbox afterwordTransactionalInbox(
            Inbox inbox, Transactions transactions, ObjectProvider<PlatformTransactionManager> managers) {
        return new TransactionalInbox(inbox, transactions, SingletonSupplier.of(() -> managers.getObject())::obtain);
    }

    // A producer need not have the destinations' modules, nor reach their servers.
    @Bean
    Senders afterwordSenders(AfterwordProperties properties) {
        return (properties.relayEnabled() ? properties.config() : RelayConfig.EMPTY).openSenders();
    }

    @Bean
    Admin afterwordAdmin(AfterwordProperties properties, Outbox outbox, Senders senders) {
        return properties.config().admin(outbox).withSenders(senders::all);
    }

    @Bean
    Monitors afterwordMonitors(AfterwordProperties properties, Admin admin, OutboxRelay relay) {
        return new Monitors(properties.config(), admin, relay);
    }

    @Bean
    OutboxRelay afterwordRelay(ConfigurableListableBeanFactory beans, AfterwordProperties properties) {
        return new OutboxRelay(beans, properties);
    }
}
