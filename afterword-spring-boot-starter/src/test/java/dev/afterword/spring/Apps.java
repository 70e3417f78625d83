package dev.afterword.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Draft;
import dev.afterword.OutboxQueue;
import dev.afterword.testsupport.TestDatabase;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Starts Spring Boot applications on one test's database. The same sources run on Spring Boot 3.5 and 4. */
final class Apps implements AfterEachCallback {
    record Paid(long orderId) {}

    static final OutboxQueue<Paid> PAID = OutboxQueue.of("order.paid", Paid.class);
    static final String WITH_JPA = "spring.autoconfigure.exclude=";

    private static final String WITHOUT_JPA = WITH_JPA
            + "org.springframework.boot.autoconfigure.orm.jpa.HibernateJpaAutoConfiguration,"
            + "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration";

    final TestDatabase database = new TestDatabase();

    @EnableAutoConfiguration
    static class Empty {}

    Apps() {
        database.execute("create table orders (id bigint, status text)");
    }

    ConfigurableApplicationContext start(String... properties) {
        return start(List.of(), properties);
    }

    ConfigurableApplicationContext start(List<Class<?>> beans, String... properties) {
        return database.closing(builder(beans, properties).run());
    }

    SpringApplicationBuilder builder(List<Class<?>> beans, String... properties) {
        return new SpringApplicationBuilder(Empty.class)
                .sources(beans.toArray(Class<?>[]::new))
                .web(WebApplicationType.NONE)
                .registerShutdownHook(false)
                .properties(
                        "spring.main.banner-mode=off",
                        "spring.datasource.url=" + database.url(),
                        "spring.datasource.hikari.minimum-idle=0",
                        "spring.flyway.enabled=false",
                        "spring.liquibase.enabled=false",
                        "spring.data.jpa.repositories.enabled=false",
                        WITHOUT_JPA)
                .properties(properties);
    }

    static TransactionTemplate transaction(ConfigurableApplicationContext app) {
        return new TransactionTemplate(app.getBean(PlatformTransactionManager.class));
    }

    static UUID stage(ConfigurableApplicationContext app, Draft message) {
        return transaction(app)
                .execute(tx -> app.getBean(TransactionalOutbox.class).stage(message));
    }

    /** As text, since the indicator's type differs between the two Spring Boots. */
    static String health(ConfigurableApplicationContext app) {
        return new SpelExpressionParser()
                .parseExpression("health().toString()")
                .getValue(app.getBean("afterwordHealthIndicator"), String.class);
    }

    long messages() {
        return database.count("select count(*) from afterword.messages");
    }

    void awaitStatuses(String... statuses) {
        await().untilAsserted(
                        () -> assertThat(database.column("select status from afterword.messages order by created_at"))
                                .containsExactly((Object[]) statuses));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        database.close();
    }
}
