package dev.afterword.internal.admin;

import dev.afterword.admin.AlertLog;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Keeps alerts in this process, where there is no database to agree through. */
public final class LocalAlertLog implements AlertLog {
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);

    private final Map<String, Instant> watchedUntil = new ConcurrentHashMap<>();
    private final Queue<Notice> notices = new ConcurrentLinkedQueue<>();
    private Instant nextTry = Instant.MIN;

    @Override
    public Map<String, Boolean> firing() {
        return watchedUntil.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, alert -> alert.getValue().isAfter(Instant.now())));
    }

    @Override
    public void watch(Set<String> names, Duration span) {
        names.forEach(name -> watchedUntil.replace(name, Instant.now().plus(span)));
    }

    @Override
    public void set(String name, boolean firing, String body) {
        Instant now = Instant.now();
        boolean changed = firing
                ? watchedUntil.putIfAbsent(name, now.plus(SharedAlertLog.FIRST_WATCH)) == null
                : watchedUntil.remove(name) != null;
        if (changed && !body.isEmpty()) {
            notices.removeIf(old -> old.at().isBefore(now.minus(NOTICES_KEPT)));
            notices.add(new Notice(UUID.randomUUID(), now, body));
        }
    }

    @Override
    public synchronized boolean sendNext(Consumer<Notice> sender) {
        Notice notice = notices.peek();
        if (notice == null || Instant.now().isBefore(nextTry)) {
            return false;
        }
        try {
            sender.accept(notice);
        } catch (RuntimeException e) {
            Instant now = Instant.now();
            nextTry = now.plus(Collections.min(List.of(LONGEST_PAUSE, Duration.between(notice.at(), now))));
            throw e;
        }
        notices.remove(notice);
        return true;
    }
}
