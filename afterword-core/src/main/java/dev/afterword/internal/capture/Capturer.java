package dev.afterword.internal.capture;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.internal.Threads;
import dev.afterword.internal.db.Database;
import dev.afterword.support.BackgroundLoop;
import dev.afterword.support.BackgroundTask;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one capture going on a thread of its own, through any failure. */
public final class Capturer implements BackgroundTask {
    private static final Logger LOG = LoggerFactory.getLogger("dev.afterword.Relay");
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    /** A new slot waits for the transactions that are open. */
    private static final Duration SLOT_WAIT = Duration.ofSeconds(30);

    private final Capture capture;
    private final Database log;
    private final BackgroundLoop loop = new BackgroundLoop("capture", () -> {
        step();
        return Duration.ZERO;
    });
    private volatile @Nullable Source source;
    private volatile boolean slotReady;
    private volatile boolean closed;
    private volatile @Nullable String lost;
    private volatile @Nullable AfterwordException failure;
    private @Nullable Session session;

    public Capturer(Capture capture, Database log) {
        this.capture = capture;
        this.log = log.withTimeout(PATIENCE);
    }

    /** Drops the slot, the publication and the outbox's record, and returns whether there was any of them. */
    public static boolean remove(Capture capture, Database log) {
        try (var source = new Source(capture)) {
            boolean dropped = source.remove();
            return new Bookmark(log, source.slot()).delete() || dropped;
        } catch (SQLException e) {
            throw Database.failure(e);
        }
    }

    /**
     * Returns once no new insert can be missed, and throws if capture cannot be set up. A lost slot only shows in
     * {@link #problem}, so that what the log holds is still delivered.
     */
    @Override
    public void start() {
        loop.start();
        if (!Threads.await(() -> slotReady || loop.problem() != null, SLOT_WAIT)) {
            LOG.warn("The slot for the {} is not ready yet: it waits for open transactions to end", capture);
        }
        if (!slotReady && lost == null && loop.problem() != null) {
            throw new AfterwordException(requireNonNull(loop.problem()).error(), requireNonNull(failure));
        }
    }

    /** Appends what has been committed so far, on the caller's thread, unless another relay is capturing. */
    @Override
    public void catchUp() {
        try {
            appendCommitted();
        } finally {
            close();
        }
    }

    private void appendCommitted() {
        // The server may need a moment to end the connection of the drain before.
        boolean standingBy = step();
        standingBy = standingBy && step();
        long end = requireNonNull(session).endOfWal();
        while (!standingBy
                && !requireNonNull(session).hasAppended(end)
                && !Thread.currentThread().isInterrupted()) {
            standingBy = step();
        }
    }

    /** Why it is not capturing, unless it is or stands by. */
    @Override
    public @Nullable Problem problem() {
        Problem problem = loop.problem();
        return problem != null || slotReady
                ? problem
                : new Problem("capture", "The slot for the " + capture + " is not ready yet", Duration.ZERO);
    }

    private boolean step() {
        try {
            Session current = session;
            if (current == null) {
                var opened = new Source(capture);
                source = opened;
                current = new Session(capture, opened, log);
                session = current;
            }
            return !closed && current.step(() -> slotReady = true);
        } catch (SQLException e) {
            throw fail(Database.failure(e), false);
        } catch (SlotLost e) {
            if (lost == null) {
                LOG.error("{}", e.getMessage());
            }
            lost = e.getMessage();
            throw fail(new AfterwordException(String.valueOf(lost)), true);
        } catch (AfterwordException e) {
            throw fail(e, false);
        } catch (RuntimeException | Error e) {
            throw fail(new AfterwordException("The " + capture + " failed: " + e, e), false);
        } finally {
            if (closed) {
                disconnect();
            }
        }
    }

    // What was read but not committed is read again by the next session.
    private AfterwordException fail(AfterwordException cause, boolean slotLost) {
        Source failed = source;
        failure = cause;
        session = null;
        disconnect();
        if (failed != null && !closed) {
            String problem = Texts.clean(String.valueOf(cause.getMessage()), Limits.ERROR_CHARACTERS);
            try {
                new Bookmark(log, failed.slot()).report(problem, slotLost);
            } catch (AfterwordException e) {
                LOG.debug("Could not record the problem of the {}", capture, e);
            }
        }
        return cause;
    }

    private void disconnect() {
        Source current = source;
        try {
            if (current != null) {
                current.close();
            }
        } catch (SQLException e) {
            LOG.debug("The connection is broken", e);
        }
    }

    @Override
    public void close() {
        closed = true;
        disconnect();
        loop.stop(Duration.ofSeconds(5));
    }
}
