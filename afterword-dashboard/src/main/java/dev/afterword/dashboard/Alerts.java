package dev.afterword.dashboard;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Status;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches lag and dead letters, and posts to a webhook once when a limit is crossed and once on recovery, however
 * many processes watch. It needs no relay, and its posts do not travel through the outbox.
 */
public final class Alerts implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Alerts.class);
    private static final Duration SLOWEST = Duration.ofSeconds(5);
    private static final Duration FASTEST = Duration.ofMillis(100);
    /** A read that is merely slow is no outage, however low the limit on lag. */
    private static final Duration SHORTEST_SILENCE = Duration.ofSeconds(10);

    private final Admin admin;
    private final Thresholds thresholds;
    private final AlertHook hook;
    private final Ticker ticker;
    private final Ticker watchdog;

    /** When the first read began that has not succeeded. */
    private volatile @Nullable Long unreadSince;

    private boolean blind;

    private Alerts(Admin admin, Thresholds thresholds, AlertHook hook) {
        this.admin = admin;
        this.thresholds = thresholds;
        this.hook = hook;
        Duration every = Collections.max(List.of(
                FASTEST, Collections.min(List.of(SLOWEST, thresholds.maxLag().dividedBy(2)))));
        Consumer<String> warn = problem -> LOG.warn("Alerts will try again: {}", problem);
        ticker = new Ticker("afterword-alerts", every, this::look, warn);
        // A database that goes silent keeps the other thread waiting.
        Duration silence = Collections.max(List.of(SHORTEST_SILENCE, thresholds.maxLag()));
        watchdog =
                new Ticker("afterword-alerts-watchdog", every, () -> blindAfter(silence, "it does not answer"), warn);
    }

    public static Builder builder(Admin admin) {
        return new Builder(admin);
    }

    @Override
    public void close() {
        watchdog.close();
        ticker.close();
    }

    private void look() {
        Set<String> firing;
        Status status;
        unreadSince = Objects.requireNonNullElse(unreadSince, System.nanoTime());
        try {
            // In this order, figures from before another watcher's announcement cannot take it back.
            firing = admin.monitor().firingAlerts();
            status = admin.status();
        } catch (AfterwordException e) {
            blindAfter(thresholds.maxLag(), e.getMessage());
            throw e;
        }
        unreadSince = null;
        announceBlind(false, "The outbox's database can be read again.");
        for (Thresholds.Change change : thresholds.changes(status, firing)) {
            admin.monitor().alert(change.name(), change.firing(), () -> hook.post(change));
        }
    }

    private synchronized void blindAfter(Duration limit, @Nullable String cause) {
        Long since = unreadSince;
        if (since != null && System.nanoTime() - since > limit.toNanos()) {
            announceBlind(true, "The outbox's database cannot be read, so nothing may be getting delivered: " + cause);
        }
    }

    // With no database to agree through, each watcher speaks for itself.
    private synchronized void announceBlind(boolean value, String text) {
        if (blind != value) {
            hook.post(new Thresholds.Change("database", "database", "", value, text));
            blind = value;
        }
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
