package dev.afterword.bench.harness;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Measurements of one thing. */
public final class Samples {
    private final double[] sorted;

    public Samples(double[] values) {
        sorted = values.clone();
        Arrays.sort(sorted);
    }

    public static Samples of(List<Double> values) {
        return new Samples(values.stream().mapToDouble(Double::doubleValue).toArray());
    }

    /** All of these measurements together. */
    public static Samples pooled(List<Samples> parts) {
        return new Samples(parts.stream()
                .flatMapToDouble(part -> Arrays.stream(part.sorted))
                .toArray());
    }

    /** The seconds since this reading of {@link System#nanoTime}. */
    public static double secondsSince(long start) {
        return (System.nanoTime() - start) / 1e9;
    }

    /** The median time of five calls, in milliseconds. */
    public static double millisOf(Runnable call) {
        return new Samples(IntStream.range(0, 5)
                        .mapToDouble(i -> {
                            long start = System.nanoTime();
                            call.run();
                            return secondsSince(start) * 1e3;
                        })
                        .toArray())
                .median();
    }

    public double median() {
        return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
    }

    public double p99() {
        return sorted[(int) Math.ceil(sorted.length * 0.99) - 1];
    }
}
