package dev.afterword.cli;

import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A part of a service that is started again when its settings change. Null settings mean that it does not run. */
final class Restartable<S> implements AutoCloseable {
    private final Function<S, Runnable> start;
    private @Nullable S settings;
    private Runnable stop = () -> {};
    private boolean closed;

    /** {@code start} returns what stops the part. */
    Restartable(Function<S, Runnable> start) {
        this.start = start;
    }

    /** If the part will not start with these settings, it goes back to the old ones, and this throws. */
    synchronized void use(@Nullable S next) {
        if (closed || Objects.equals(settings, next)) {
            return;
        }
        S old = settings;
        try {
            restart(next);
        } catch (RuntimeException e) {
            restart(old);
            throw old == null ? e : new WentBack(e);
        }
    }

    @Override
    public synchronized void close() {
        restart(null);
        closed = true;
    }

    /** The part was stopped in vain, and runs with its old settings again. */
    static final class WentBack extends RuntimeException {
        private static final long serialVersionUID = 1;

        WentBack(RuntimeException cause) {
            super(String.valueOf(cause.getMessage()), cause);
        }
    }

    private void restart(@Nullable S next) {
        stop.run();
        stop = () -> {};
        settings = null;
        if (next != null) {
            stop = start.apply(next);
            settings = next;
        }
    }
}
