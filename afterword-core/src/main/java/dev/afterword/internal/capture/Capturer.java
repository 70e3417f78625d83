package dev.afterword.internal.capture;

import dev.afterword.AfterwordException;
import dev.afterword.Capture;
import dev.afterword.OutboxQueue;
import dev.afterword.RejectedException;
import dev.afterword.Route;
import dev.afterword.internal.db.Database;
import dev.afterword.support.BackgroundLoop;
import dev.afterword.support.BackgroundTask;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one capture going on a thread of its own. After a failure it records the cause and opens a new session. */
public final class Capturer implements BackgroundTask {
    /** The queue of a malformed row that names no valid queue or topic. */
    public static final String MALFORMED_QUEUE = "capture.malformed";

    private static final Logger LOG = LoggerFactory.getLogger("dev.afterword.Relay");
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    /** A new slot waits for the transactions that are open, which the relay's start does only for this long. */
    private static final long START_SECONDS = 30;

    private final Capture capture;
    private final Database log;
    private final BackgroundLoop loop = new BackgroundLoop("capture", this::stepInBackground);
    /** Ends the wait of {@link #start}. */
    private final CompletableFuture<Boolean> started = new CompletableFuture<>();

    private volatile @Nullable Source source;
    private volatile boolean ready;
    private volatile boolean closed;
    private volatile @Nullable String lostSlot;
    private @Nullable Checkpoint checkpoint;
    private @Nullable Session session;

    public Capturer(Capture capture, Database log) {
        this.capture = capture;
        this.log = log.withTimeout(TIMEOUT);
    }

    /**
     * Serves {@link #MALFORMED_QUEUE}, since only a relay that serves a message makes it a dead letter. It is a pattern
     * so that status does not list the queue while it is unused.
     */
    public static Route malformedRoute() {
        return Route.to(OutboxQueue.raw(MALFORMED_QUEUE + "*"), message -> {
            throw new RejectedException("The captured row names no valid queue. Insert a corrected row instead");
        });
    }

    /** Drops the slot, the publication and the outbox's record, and returns whether there was any of them. */
    public static boolean remove(Capture capture, Database log) {
        if (capture.mark() != null) {
            return new Checkpoint(log, PollSession.nameOf(capture)).delete();
        }
        try (var source = new Source(capture)) {
            boolean dropped = source.remove();
            return new Checkpoint(log, source.slot()).delete() || dropped;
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
        try {
            if (!started.completeOnTimeout(false, START_SECONDS, TimeUnit.SECONDS)
                    .join()) {
                LOG.warn("The {} is not ready yet: it waits for open transactions to end", capture);
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof AfterwordException refusal ? refusal : e;
        }
    }

    /** Appends what has been committed so far, on the caller's thread, unless another relay is capturing. */
    @Override
    public void catchUp() {
        try {
            Duration pause = step();
            while (session != null
                    && !session.hasCaughtUp()
                    && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(pause.toNanos());
                pause = step();
            }
        } finally {
            close();
        }
    }

    /** Why it is not capturing, unless it is or stands by. */
    @Override
    public @Nullable Problem problem() {
        Problem problem = loop.problem();
        String lostSlot = this.lostSlot;
        return problem != null || ready
                ? problem
                : new Problem(
                        "capture", lostSlot != null ? lostSlot : "The " + capture + " is not ready yet", Duration.ZERO);
    }

    private Duration stepInBackground() {
        try {
            return started.isCompletedExceptionally() ? TIMEOUT : step();
        } catch (AfterwordException e) {
            // A failure that stops the relay from starting is the caller's to report, as nothing will keep trying.
            if (lostSlot == null && started.completeExceptionally(e)) {
                return TIMEOUT;
            }
            started.complete(true);
            throw e;
        }
    }

    private Duration step() {
        try {
            Session current = session == null ? open() : session;
            session = current;
            return closed ? Duration.ZERO : current.step(this::becomeReady);
        } catch (SQLException e) {
            throw fail(Database.failure(e), false);
        } catch (SlotLost e) {
            if (lostSlot == null) {
                LOG.error("{}", e.getMessage());
            }
            lostSlot = e.getMessage();
            throw fail(new AfterwordException(String.valueOf(e.getMessage())), true);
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

    private Session open() throws SQLException {
        Capture.Mark mark = capture.mark();
        if (mark != null) {
            checkpoint = new Checkpoint(log, PollSession.nameOf(capture));
            return new PollSession(capture, mark, log, checkpoint);
        }
        var opened = new Source(capture);
        source = opened;
        checkpoint = new Checkpoint(log, opened.slot());
        return new WalSession(capture, opened, log);
    }

    private void becomeReady() {
        ready = true;
        lostSlot = null;
        started.complete(true);
    }

    // What was read but not committed is read again by the next session.
    private AfterwordException fail(AfterwordException cause, boolean slotLost) {
        session = null;
        disconnect();
        if (checkpoint != null && !closed) {
            try {
                checkpoint.report(Texts.clean(String.valueOf(cause.getMessage()), Limits.ERROR_CHARACTERS), slotLost);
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
