package dev.afterword.spring;

import dev.afterword.Outbox;
import dev.afterword.webhook.Endpoint;
import dev.afterword.webhook.Endpoints;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Changes customers' webhook endpoints in the current Spring transaction. Each method is that of {@link Endpoints},
 * which is also a bean, for reading and testing them. Thread-safe.
 */
public final class TransactionalEndpoints {
    private final Transactions transactions;
    private final Function<Outbox, Endpoints> endpoints;

    TransactionalEndpoints(Transactions transactions, Function<Outbox, Endpoints> endpoints) {
        this.transactions = transactions;
        this.endpoints = endpoints;
    }

    /** The same for one customer, who cannot reach another's endpoints through it. */
    public TransactionalEndpoints ofTenant(String tenant) {
        return new TransactionalEndpoints(transactions, endpoints.andThen(all -> all.ofTenant(tenant)));
    }

    /** Returns the signing secret, this once. */
    public String add(Endpoint endpoint) {
        return get((all, tx) -> all.add(tx, endpoint));
    }

    public void add(Endpoint endpoint, String secret) {
        run((all, tx) -> all.add(tx, endpoint, secret));
    }

    public Endpoint update(String name, UnaryOperator<Endpoint> change) {
        return get((all, tx) -> all.update(tx, name, change));
    }

    /** Returns the new signing secret, this once. */
    public String rotate(String name, Duration overlap) {
        return get((all, tx) -> all.rotate(tx, name, overlap));
    }

    public boolean disable(String name, String reason) {
        return get((all, tx) -> all.disable(tx, name, reason));
    }

    public void enable(String name, @Nullable Instant since) {
        run((all, tx) -> all.enable(tx, name, since));
    }

    public void remove(String name) {
        run((all, tx) -> all.remove(tx, name));
    }

    private <R> R get(BiFunction<Endpoints, Connection, R> change) {
        Transactions.Current current = transactions.current();
        return change.apply(endpoints.apply(current.outbox()), current.connection());
    }

    private void run(BiConsumer<Endpoints, Connection> change) {
        Transactions.Current current = transactions.current();
        change.accept(endpoints.apply(current.outbox()), current.connection());
    }
}
