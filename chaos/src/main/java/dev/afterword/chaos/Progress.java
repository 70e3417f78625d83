package dev.afterword.chaos;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicLong;

/** What is on its way, for pacing the writers and timing recovery. The verdict comes from the ledger, not from here. */
final class Progress {
    private final AtomicLong serials = new AtomicLong();
    private final AtomicLong committed = new AtomicLong();
    private final Set<Long> underway = ConcurrentHashMap.newKeySet();
    /** Those with no key, delay or failure, which have no reason to be late. */
    private final ConcurrentSkipListSet<Long> plain = new ConcurrentSkipListSet<>();

    private final Deque<Healed> recovering = new ArrayDeque<>();
    private final Map<Fault, List<Duration>> recoveries = new TreeMap<>();

    private record Healed(Fault fault, long at, long lastSerial) {}

    long nextSerial() {
        return serials.incrementAndGet();
    }

    void staged(long serial, boolean isPlain) {
        underway.add(serial);
        if (isPlain) {
            plain.add(serial);
        }
    }

    void ended(long serial) {
        underway.remove(serial);
        plain.remove(serial);
    }

    void committed(int count) {
        committed.addAndGet(count);
    }

    long committed() {
        return committed.get();
    }

    int underway() {
        return underway.size();
    }

    synchronized void healed(Fault fault) {
        recovering.add(new Healed(fault, System.nanoTime(), serials.get()));
    }

    /** A fault is recovered from when every plain message staged before its end has had its effect. */
    synchronized void noteRecoveries() {
        while (!recovering.isEmpty() && plain.floor(recovering.getFirst().lastSerial()) == null) {
            Healed healed = recovering.removeFirst();
            recoveries
                    .computeIfAbsent(healed.fault(), fault -> new ArrayList<>())
                    .add(Duration.ofNanos(System.nanoTime() - healed.at()));
        }
    }

    synchronized boolean recovered() {
        return recovering.isEmpty();
    }

    synchronized Map<Fault, List<Duration>> recoveries() {
        return new TreeMap<>(recoveries);
    }
}
