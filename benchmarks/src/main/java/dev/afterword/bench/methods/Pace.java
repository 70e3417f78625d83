package dev.afterword.bench.methods;

import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntToDoubleFunction;

/** A schedule that is fixed in advance. Whoever is late goes at once, so that a slow system is not given less work. */
record Pace(long start, IntToDoubleFunction secondsUntil) {
    static Pace even(double perSecond) {
        return new Pace(System.nanoTime(), turn -> turn / perSecond);
    }

    /** Turns that come at random, as independent customers do. The schedule is the same in every run. */
    static Pace random(double perSecond, int turns) {
        double[] times = new Random(1)
                .doubles(turns)
                .map(chance -> -Math.log(1 - chance) / perSecond)
                .toArray();
        Arrays.parallelPrefix(times, Double::sum);
        return new Pace(System.nanoTime(), turn -> times[turn]);
    }

    void awaitTurn(int turn) {
        long due = start + (long) (secondsUntil.applyAsDouble(turn) * 1e9);
        for (long left = due - System.nanoTime(); left > 0; left = due - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }
}
