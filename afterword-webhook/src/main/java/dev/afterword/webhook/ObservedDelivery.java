package dev.afterword.webhook;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.Propagator;
import dev.afterword.destination.Delivery;
import dev.afterword.support.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Stands between the relay and the webhook's sender, to make a line of the delivery log of one attempt. */
final class ObservedDelivery implements Delivery, Exchange.Observer {
    private final Delivery delivery;
    private final Message<byte[]> message;
    private final Consumer<Endpoint.Attempt> log;
    private final Instant at = Instant.now();
    private final long began = System.nanoTime();
    private volatile @Nullable Integer status;
    private volatile String snippet = "";

    ObservedDelivery(Delivery delivery, Message<byte[]> message, Consumer<Endpoint.Attempt> log) {
        this.delivery = delivery;
        this.message = message;
        this.log = log;
    }

    @Override
    public Message<byte[]> message() {
        return message;
    }

    @Override
    public void replied(int code, String body) {
        status = code;
        snippet = body;
    }

    @Override
    public void complete(Outcome outcome) {
        String text = snippet;
        if (outcome instanceof Outcome.Unreachable outage) {
            text = outage.error();
        } else if (status == null && outcome instanceof Outcome.Retry failure) {
            text = failure.error();
        }
        log.accept(new Endpoint.Attempt(
                0,
                message.queue().substring(Endpoint.QUEUE_PREFIX.length()),
                message.id(),
                message.topic(),
                message.attempt(),
                at,
                Duration.ofNanos(System.nanoTime() - began),
                outcome instanceof Outcome.Delivered,
                status,
                Texts.line(text)));
        delivery.complete(outcome);
    }

    @Override
    public void onAbandoned(Runnable cancel) {
        delivery.onAbandoned(cancel);
    }

    @Override
    public Propagator.Scope enterContext() {
        return delivery.enterContext();
    }
}
