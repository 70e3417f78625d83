package dev.afterword.admin;

import dev.afterword.internal.admin.LocalAlertLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Records which alerts fire, and keeps a notice of each change until its receiver has taken it. So several watchers
 * announce a change once between them, and a receiver that was down still learns what happened meanwhile.
 */
public interface AlertLog {
    /** A notice that its receiver has not taken after this long is dropped. */
    Duration NOTICES_KEPT = Duration.ofDays(1);

    /** A log that only this process knows, for alerts about the database itself. */
    static AlertLog local() {
        return new LocalAlertLog();
    }

    /** The names of the alerts that fire, each with whether some watcher still {@linkplain #watch watches} it. */
    Map<String, Boolean> firing();

    /** Tells other watchers that these firing alerts are looked after for this long. */
    void watch(Set<String> names, Duration span);

    /** Makes an alert fire or stop. If that is a change, the body is kept as a notice, unless it is empty. */
    void set(String name, boolean firing, String body);

    /**
     * Hands the oldest notice to the sender, and returns false if none is ready. If the sender throws, the notice is
     * tried again after a pause that grows to a minute, and later ones wait for it.
     */
    boolean sendNext(Consumer<Notice> sender);

    /** A change to tell of. Its id is the same at every try. */
    record Notice(UUID id, Instant at, String body) {}
}
