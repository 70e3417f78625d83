package dev.afterword.internal.relay;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.Propagator;
import dev.afterword.RelayListener;
import dev.afterword.internal.store.Settlement;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Logs and counts what a relay does, and tells its listeners. What a listener throws never reaches the relay. */
public final class Events {
    static final Logger LOG = LoggerFactory.getLogger("dev.afterword.Relay");

    private static final String MESSAGE_ID = "afterword.id";
    private static final String QUEUE = "afterword.queue";

    private final List<RelayListener> listeners;
    private final LongAdder delivered = new LongAdder();
    private final LongAdder retrying = new LongAdder();
    private final LongAdder dead = new LongAdder();

    public Events(List<RelayListener> listeners) {
        this.listeners = listeners;
    }

    public long delivered() {
        return delivered.sum();
    }

    public long retrying() {
        return retrying.sum();
    }

    public long dead() {
        return dead.sum();
    }

    boolean hasListeners() {
        return !listeners.isEmpty();
    }

    /** Counts the outcomes that spend no attempt. {@link #failed} counts the others. */
    void count(Outcome outcome) {
        if (outcome instanceof Outcome.Delivered) {
            delivered.increment();
        } else if (outcome instanceof Outcome.Unreachable) {
            retrying.increment();
        }
    }

    void attempted(Message<?> message, Outcome outcome, Duration took) {
        tell(listener -> listener.attempted(message, outcome, took));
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

    Propagator.Scope aroundSend(Message<?> message) {
        return open(listener -> listener.aroundSend(message));
    }

    Propagator.Scope aroundHandler(Message<?> message) {
        return open(listener -> listener.aroundHandler(message));
    }

    /** Opens a scope of each listener. The result closes them in reverse order. */
    private Propagator.Scope open(Function<RelayListener, AutoCloseable> scope) {
        if (listeners.isEmpty()) {
            return () -> {};
        }
        var scopes = new ArrayDeque<AutoCloseable>(listeners.size());
        tell(listener -> scopes.push(scope.apply(listener)));
        return () -> scopes.forEach(Events::quietly);
    }

    private void tell(Consumer<RelayListener> event) {
        listeners.forEach(listener -> quietly(() -> event.accept(listener)));
    }

    /** Runs a callback, and logs what it throws. */
    static void quietly(AutoCloseable callback) {
        try {
            callback.close();
        } catch (Throwable e) {
            LOG.warn("A callback failed; the relay goes on", e);
        }
    }
}
