package dev.afterword.internal.relay;

import dev.afterword.BatchHandler;
import dev.afterword.Handler;
import dev.afterword.Job;
import dev.afterword.JsonCodec;
import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.Propagator;
import dev.afterword.RejectedException;
import dev.afterword.RetryAfterException;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Turns the user's handlers and jobs into senders, so that the relay drives them like any destination. */
public final class Handlers {
    private static final Capacity BATCHES = new Capacity(400, 100, Integer.MAX_VALUE, Capacity.ONE_BY_ONE.timeout());

    private final JsonCodec json;
    private final Function<Message<?>, Propagator.Scope> context;
    private final Events events;

    public Handlers(JsonCodec json, Function<Message<?>, Propagator.Scope> context, Events events) {
        this.context = context;
        this.json = json;
        this.events = events;
    }

    public Sender job(Job<?> job) {
        return single(byte[].class, job.handler(json));
    }

    public <T> Sender single(Class<T> type, Handler<T> handler) {
        return batch -> {
            for (Delivery delivery : batch) {
                delivery.complete(handle(type, handler, delivery.message()));
            }
        };
    }

    @SuppressWarnings("try") // the scopes are there only to be closed
    private <T> Outcome handle(Class<T> type, Handler<T> handler, Message<byte[]> message) {
        Events.nameInLogs(message);
        try (var observed = events.aroundHandler(message);
                var restored = context.apply(message)) {
            handler.handle(decode(type, message));
            return Outcome.delivered();
        } catch (Throwable thrown) {
            return outcomeOf(thrown, message);
        } finally {
            Events.stopNamingInLogs();
        }
    }

    /** The first attempt's stack trace is logged; one for every retry would flood the log. */
    static Outcome outcomeOf(Throwable thrown, Message<?> message) {
        if (message.attempt() == 1 && !(thrown instanceof RejectedException || thrown instanceof RetryAfterException)) {
            Events.LOG.warn("Delivering {} threw", message, thrown);
        }
        return Outcome.of(thrown);
    }

    public <T> Sender batch(Class<T> type, BatchHandler<T> handler) {
        return new Sender() {
            @Override
            public void send(List<Delivery> batch) throws Exception {
                handleBatch(type, handler, batch);
            }

            @Override
            public Capacity capacity() {
                return BATCHES;
            }
        };
    }

    private <T> void handleBatch(Class<T> type, BatchHandler<T> handler, List<Delivery> batch) throws Exception {
        var decoded = new ArrayList<Delivery>(batch.size());
        var messages = new ArrayList<Message<T>>(batch.size());
        for (Delivery delivery : batch) {
            try {
                messages.add(decode(type, delivery.message()));
                decoded.add(delivery);
            } catch (RejectedException e) {
                delivery.complete(Outcome.of(e));
            }
        }
        if (messages.isEmpty()) {
            return;
        }
        List<Outcome> outcomes = List.copyOf(handler.handle(Collections.unmodifiableList(messages)));
        if (outcomes.size() != messages.size()) {
            throw new IllegalStateException(
                    "The batch handler returned " + outcomes.size() + " outcomes for " + messages.size() + " messages");
        }
        for (int i = 0; i < outcomes.size(); i++) {
            decoded.get(i).complete(outcomes.get(i));
        }
    }

    @SuppressWarnings("unchecked") // the codec returns the type that it was asked for
    private <T> Message<T> decode(Class<T> type, Message<byte[]> message) {
        return type == byte[].class
                ? (Message<T>) message
                : message.withPayload((T) json.decode(message.payload(), type));
    }
}
