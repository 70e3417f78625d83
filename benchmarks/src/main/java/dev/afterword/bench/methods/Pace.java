package dev.afterword.bench.methods;

import java.util.concurrent.locks.LockSupport;

/** A fixed schedule. Whoever is late goes at once, so that a slow system is not given less work. */
record Pace(long start, double perSecond) {
    static Pace fromNow(double perSecond) {
        return new Pace(System.nanoTime(), perSecond);
    }

    void awaitTurn(int turn) {
        long due = start + (long) (turn * 1e9 / perSecond);
        for (long left = due - System.nanoTime(); left > 0; left = due - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
