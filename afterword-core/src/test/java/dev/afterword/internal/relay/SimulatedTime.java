package dev.afterword.internal.relay;

import java.util.PriorityQueue;

/** A clock that jumps from one scheduled event to the next, on one thread, so that a seed fixes a whole run. */
final class SimulatedTime {
    static final long MILLISECOND = 1_000_000;
    static final long SECOND = 1000 * MILLISECOND;

    private final PriorityQueue<Event> events = new PriorityQueue<>();
    private long now;
    private long scheduled;

    private record Event(long at, long order, Runnable work) implements Comparable<Event> {
        @Override
        public int compareTo(Event other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    long now() {
        return now;
    }

    void after(long delay, Runnable work) {
        events.add(new Event(now + Math.max(0, delay), scheduled++, work));
    }

    /** Lets time pass. An event may call this, to play a thread that waits while the others go on. */
    void pass(long nanos) {
        long until = now + nanos;
        while (!events.isEmpty() && events.peek().at <= until) {
            Event next = events.remove();
            now = Math.max(now, next.at);
            next.work.run();
        }
        now = Math.max(now, until);
    }
}
