package dev.afterword.dashboard;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.AlertLog;
import dev.afterword.admin.Status;
import dev.afterword.support.BackgroundLoop;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches lag and dead letters, and posts to a webhook once when a limit is crossed and once on recovery, however
 * many processes watch. It needs no relay, and its posts do not travel through the outbox.
 */
public final class Alerts implements AutoCloseable {
    private static final Duration SLOWEST = Duration.ofSeconds(5);
    private static final Duration FASTEST = Duration.ofMillis(100);
    /** A read that is merely slow is no outage, however low the limit on lag. */
    private static final Duration SHORTEST_SILENCE = Duration.ofSeconds(10);
    /** A watcher may be this late, beyond three looks, before others take its limits to be out of use. */
    private static final Duration LATENESS = Duration.ofSeconds(5);

    private final Admin admin;
    private final Thresholds thresholds;
    private final AlertHook hook;
    private final Duration every;
    private final BackgroundLoop looking;
    private final BackgroundLoop posting;
    private final BackgroundLoop watchdog;
    /** With no database to agree through, each watcher reports an outage of the database for itself. */
    private final AlertLog outages = AlertLog.local();

    /** When the first read began that has not succeeded. */
    private volatile @Nullable Long unreadSince;

    private Alerts(Admin admin, Thresholds thresholds, AlertHook hook) {
        this.admin = admin;
        this.thresholds = thresholds;
        this.hook = hook;
        every = Collections.max(List.of(
                FASTEST, Collections.min(List.of(SLOWEST, thresholds.maxLag().dividedBy(2)))));
        // Three threads, so that neither a slow webhook nor a silent database holds up the rest.
        looking = BackgroundLoop.every("alerting", every, this::look);
        posting = BackgroundLoop.every("posting of alerts", every, () -> postAll(log()));
        watchdog = BackgroundLoop.every("database watchdog", every, this::watchDatabase);
        Stream.of(looking, posting, watchdog).forEach(BackgroundLoop::start);
    }

    public static Builder builder(Admin admin) {
        return new Builder(admin);
    }

    @Override
    public void close() {
        Stream.of(watchdog, looking, posting).forEach(BackgroundLoop::close);
    }

    private AlertLog log() {
        return admin.monitor().alerts(hook.receiverName());
    }

    private void look() {
        AlertLog log;
        Map<String, Boolean> firing;
        Status status;
        unreadSince = Objects.requireNonNullElse(unreadSince, System.nanoTime());
        try {
            log = log();
            // In this order, figures from before another watcher's announcement cannot take it back.
            firing = log.firing();
            status = admin.status();
        } catch (AfterwordException e) {
            reportOutageAfter(thresholds.maxLag(), e.getMessage());
            throw e;
        }
        endOutage();
        for (Thresholds.Change change : thresholds.changes(status, firing)) {
            log.set(change.name(), change.firing(), AlertHook.body(change));
            posting.wake();
        }
        log.watch(
                firing.keySet().stream().filter(thresholds::isOwn).collect(Collectors.toSet()),
                every.multipliedBy(3).plus(LATENESS));
    }

    private void watchDatabase() {
        reportOutageAfter(Collections.max(List.of(SHORTEST_SILENCE, thresholds.maxLag())), "it does not answer");
        postAll(outages);
    }

    private void postAll(AlertLog log) {
        boolean more = true;
        while (more) {
            more = log.sendNext(hook::post);
        }
    }

    private synchronized void reportOutageAfter(Duration limit, @Nullable String cause) {
        Long since = unreadSince;
        if (since != null && System.nanoTime() - since > limit.toNanos()) {
            setOutage(true, "The outbox's database cannot be read, so nothing may be getting delivered: " + cause);
        }
    }

    private synchronized void endOutage() {
        unreadSince = null;
        setOutage(false, "The outbox's database can be read again.");
    }

    private void setOutage(boolean firing, String text) {
        outages.set(
                "database", firing, AlertHook.body(new Thresholds.Change("database", "database", "", firing, text)));
    }

    /** Settings of the alerts. */
    public static final class Builder {
        private final Admin admin;
        private Duration maxLag = Duration.ofMinutes(1);
        private long maxDead;
        private @Nullable URI webhook;

        private Builder(Admin admin) {
            this.admin = requireNonNull(admin, "The admin is null");
        }

        /** A queue's alert fires above this lag, 1 minute by default, and recovers at four fifths of it. */
        public Builder maxLag(Duration value) {
            if (value.isNegative() || value.toDays() > 36_525) {
                throw new IllegalArgumentException("max-lag must be from 0 to 100 years");
            }
            maxLag = value;
            return this;
        }

        /** A queue's alert fires above this many dead letters; 0 by default. */
        public Builder maxDead(long value) {
            if (value < 0) {
                throw new IllegalArgumentException("max-dead must be at least 0, but is " + value);
            }
            maxDead = value;
            return this;
        }

        /** Where alerts are posted, as JSON with a {@code text} that Slack shows. The URL is never logged. */
        public Builder webhook(URI url) {
            if (url.getHost() == null || !String.valueOf(url.getScheme()).matches("(?i)https?")) {
                throw new IllegalArgumentException(
                        "The alerts' webhook must be an http:// or https:// URL with a host");
            }
            webhook = url;
            return this;
        }

        public Alerts start() {
            if (webhook == null) {
                throw new IllegalArgumentException("Alerts need a webhook to post to");
            }
            return new Alerts(admin, new Thresholds(maxLag, maxDead), new AlertHook(webhook));
        }
    }
}
