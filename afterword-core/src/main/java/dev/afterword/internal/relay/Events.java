package dev.afterword.internal.relay;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.RelayListener;
import dev.afterword.internal.store.Settlement;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Tells the log, the listeners and the counts what happened. No listener's fault reaches the relay. */
public final class Events {
    private static final Logger LOG = LoggerFactory.getLogger(Relay.class);

    private static final String MESSAGE_ID = "afterword.id";
    private static final String QUEUE = "afterword.queue";

    private final List<RelayListener> listeners;
    private final LongAdder delivered = new LongAdder();
    private final LongAdder retrying = new LongAdder();
    private final LongAdder dead = new LongAdder();

    public Events(List<RelayListener> listeners) {
        this.listeners = listeners;
    }

    Relay.Drained counts() {
        return new Relay.Drained(delivered.sum(), retrying.sum(), dead.sum());
    }

    void attempted(Message<?> message, Outcome outcome, long nanos, Settlement.@Nullable Failed failure) {
        if (outcome instanceof Outcome.Delivered) {
            delivered.increment();
        } else if (outcome instanceof Outcome.Unreachable) {
            retrying.increment();
        }
        if (!listeners.isEmpty()) {
            tell(listener -> listener.attempted(message, outcome, Duration.ofNanos(nanos)));
        }
        if (failure != null) {
            failed(failure);
        }
    }

    void failed(Settlement.Failed failure) {
        Message<?> message = failure.item().message();
        Duration backoff = failure.backoff();
        nameInLogs(message);
        if (backoff == null) {
            dead.increment();
            LOG.warn(
                    "Attempt {} at {} failed, and it is a dead letter: {}",
                    message.attempt(),
                    message,
                    failure.error());
            tell(listener -> listener.deadLettered(message));
        } else {
            retrying.increment();
            if (LOG.isInfoEnabled()) {
                LOG.info(
                        "Attempt {} at {} failed; the next is in {}: {}",
                        message.attempt(),
                        message,
                        Durations.format(backoff),
                        failure.error());
            }
        }
        stopNamingInLogs();
    }

    static void nameInLogs(Message<?> message) {
        MDC.put(MESSAGE_ID, message.id().toString());
        MDC.put(QUEUE, message.queue());
    }

    static void stopNamingInLogs() {
        MDC.remove(MESSAGE_ID);
        MDC.remove(QUEUE);
    }

    void breakerChanged(String queue, @Nullable String error) {
        if (error == null) {
            LOG.info("The destination of {} answers again", queue);
        } else {
            LOG.warn("The destination of {} is unreachable, and its messages wait: {}", queue, error);
        }
        tell(listener -> listener.breakerChanged(queue, error != null));
    }

    /** Opens each listener's scope for a handler; running the result closes them. */
    Runnable aroundHandler(Message<?> message) {
        if (listeners.isEmpty()) {
            return () -> {};
        }
        var scopes = new ArrayDeque<AutoCloseable>();
        tell(listener -> scopes.push(listener.aroundHandler(message)));
        return () -> scopes.forEach(Events::quietly);
    }

    private void tell(Consumer<RelayListener> event) {
        listeners.forEach(listener -> quietly(() -> event.accept(listener)));
    }

    /** Runs someone else's callback. */
    static void quietly(AutoCloseable callback) {
        try {
            callback.close();
        } catch (Throwable e) {
            LOG.warn("A callback failed; the relay goes on", e);
        }
    }
}
