package dev.afterword.bench.harness;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/** Which messages have arrived. A trial numbers its messages from 0, across all its rounds. Thread-safe. */
public final class Arrivals {
    static final Duration TIMEOUT = Duration.ofSeconds(45);

    private static final int CAPACITY = 1 << 25;

    private final AtomicLongArray seen = new AtomicLongArray(CAPACITY / Long.SIZE);
    private final AtomicInteger distinct = new AtomicInteger();
    private final AtomicInteger outOfOrder = new AtomicInteger();
    private final AtomicIntegerArray latestOfKey;
    private final long[] times;

    public Arrivals() {
        this(0, 0);
    }

    private Arrivals(int keys, int timed) {
        latestOfKey = new AtomicIntegerArray(keys);
        times = new long[timed];
    }

    /** Also checks the order within each key, where a message's key is its number modulo this. */
    public static Arrivals inOrder(int keys) {
        return new Arrivals(keys, 0);
    }

    /** Also keeps the time at which each of this many messages first arrived. */
    public static Arrivals timed(int messages) {
        return new Arrivals(0, messages);
    }

    public void record(byte[] payload) {
        record(Payloads.number(payload));
    }

    public void record(int number) {
        record(number, times.length == 0 ? 0 : System.nanoTime());
    }

    /** Records an arrival in another process, by the machine's monotonic clock. */
    public void record(int number, long nanoTime) {
        long bit = 1L << number;
        if ((seen.getAndAccumulate(number / Long.SIZE, bit, (word, mask) -> word | mask) & bit) != 0) {
            return;
        }
        if (times.length > 0) {
            times[number] = nanoTime;
        }
        if (latestOfKey.length() > 0 && latestOfKey.getAndSet(number % latestOfKey.length(), number) > number) {
            outOfOrder.incrementAndGet();
        }
        distinct.incrementAndGet();
    }

    /** How many different messages have arrived. */
    public int count() {
        return distinct.get();
    }

    /** How long after its own moment each message of this range arrived. */
    public Samples millisAfter(int from, int to, IntToLongFunction nanoTimeOf) {
        return new Samples(IntStream.range(from, to)
                .mapToDouble(number -> (times[number] - nanoTimeOf.applyAsLong(number)) / 1e6)
                .toArray());
    }

    /** Waits for every message below this number, and fails if they stop coming first. */
    public void await(int total) throws InterruptedException {
        await(total, TIMEOUT);
    }

    void await(int total, Duration timeout) throws InterruptedException {
        int before = -1;
        long deadline = 0;
        for (int now = count(); now < total && (now > before || System.nanoTime() < deadline); now = count()) {
            if (now > before) {
                before = now;
                deadline = System.nanoTime() + timeout.toNanos();
            }
            Thread.sleep(2);
        }
        check(total);
    }

    private void check(int total) {
        for (int from = 0; from < total; from += Long.SIZE) {
            int firstMissing = Long.numberOfTrailingZeros(~seen.get(from / Long.SIZE));
            if (firstMissing < Math.min(Long.SIZE, total - from)) {
                throw new IllegalStateException(
                        "Message %d never arrived; %d of %d did".formatted(from + firstMissing, count(), total));
            }
        }
        if (outOfOrder.get() > 0) {
            throw new IllegalStateException(outOfOrder + " messages arrived after a later one of their key");
        }
    }
}
