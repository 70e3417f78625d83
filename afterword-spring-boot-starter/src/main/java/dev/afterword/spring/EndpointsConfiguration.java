package dev.afterword.spring;

import static java.util.Objects.requireNonNull;

import dev.afterword.Outbox;
import dev.afterword.config.relay.ConfiguredEndpoints;
import dev.afterword.webhook.Endpoints;
import java.util.HashMap;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;

/** Offers customers' webhook endpoints as beans. They are lazy, as they need {@code afterword.endpoints.key}. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(Endpoints.class)
final class EndpointsConfiguration {
    @Bean
    @Lazy
    Endpoints afterwordEndpoints(AfterwordProperties properties, Outboxes outboxes) {
        return ConfiguredEndpoints.of(properties.config(), outboxes.first().outbox());
    }

    @Bean
    @Lazy
    TransactionalEndpoints afterwordTransactionalEndpoints(
            AfterwordProperties properties, Outboxes outboxes, Transactions transactions) {
        var byOutbox = new HashMap<Outbox, Endpoints>();
        outboxes.databases()
                .forEach(database -> byOutbox.put(
                        database.outbox(), ConfiguredEndpoints.of(properties.config(), database.outbox())));
        return new TransactionalEndpoints(transactions, outbox -> requireNonNull(byOutbox.get(outbox)));
    }
}
