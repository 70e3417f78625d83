package dev.afterword.chaos;

import dev.afterword.Outbox;
import dev.afterword.RetryPolicy;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.webhook.Webhook;
import java.time.Duration;

/** One relay process. Arguments: the store, the database's port and the consumer's port. */
public final class RelayMain {
    static final Duration LEASE = Duration.ofSeconds(2);

    private RelayMain() {}

    public static void main(String[] arguments) {
        Outbox outbox = StoreKind.valueOf(arguments[0]).outbox(Pools.at(Integer.parseInt(arguments[1]), 6));
        var options = RouteOptions.DEFAULT
                .withRetry(new RetryPolicy(Event.ATTEMPTS, Duration.ofMillis(20), Duration.ofSeconds(1)))
                .withConcurrency(8);
        outbox.relay()
                .lease(LEASE)
                .retention(Duration.ofSeconds(5))
                .route(Route.to(Event.QUEUE, Webhook.to("http://127.0.0.1:" + arguments[2]))
                        .with(options))
                .start();
    }
}
