package dev.afterword.compatibility;

import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import java.time.Instant;
import java.util.List;
import org.postgresql.ds.PGSimpleDataSource;

/** A program that uses the core alone: it stages one typed message with a header, and prints it on delivery. */
public final class CoreApplication {
    private CoreApplication() {}

    public record Order(long id, Instant at, List<String> lines) {
        static final Order SAMPLE = new Order(42, Instant.EPOCH, List.of("tea"));
    }

    public static void main(String[] arguments) {
        var source = new PGSimpleDataSource();
        source.setUrl(arguments[0]);
        Outbox outbox = Outbox.on(source);
        outbox.migrate();
        var orders = OutboxQueue.of("orders", Order.class);
        outbox.inTransaction(tx -> outbox.stage(tx, orders.message(Order.SAMPLE).withHeader("shop", "one")));
        outbox.relay()
                .route(orders, message -> System.out.println(message.payload() + " " + message.headers()))
                .drain();
    }
}
