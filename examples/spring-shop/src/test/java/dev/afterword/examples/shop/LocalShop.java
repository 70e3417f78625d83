package dev.afterword.examples.shop;

import dev.afterword.test.OutboxKit;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** The shop on an embedded PostgreSQL, with the stand-ins: {@code mvn spring-boot:test-run}. */
public final class LocalShop {
    private LocalShop() {}

    public static void main(String[] arguments) {
        new SpringApplicationBuilder(ShopApplication.class)
                .properties(new StandIns().settings())
                .properties(
                        "server.address=127.0.0.1",
                        "DATABASE_URL=" + OutboxKit.embedded().url())
                .run(arguments);
    }
}
