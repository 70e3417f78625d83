package dev.afterword.internal.log;

import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A set of sequence numbers as sorted runs, which PostgreSQL calls an {@code int8multirange}. */
final class SequenceRanges {
    /** The start of each run, then its end, which is not in it. */
    private final long[] bounds;

    private SequenceRanges(long[] bounds) {
        this.bounds = bounds;
    }

    /** Reads the server's form, such as <code>{[1,4),[7,8)}</code>. */
    static SequenceRanges parse(String multirange) {
        var bounds = LongStream.builder();
        for (int open = multirange.indexOf('['); open >= 0; open = multirange.indexOf('[', open + 1)) {
            int comma = multirange.indexOf(',', open);
            bounds.add(Long.parseLong(multirange, open + 1, comma, 10));
            bounds.add(Long.parseLong(multirange, comma + 1, multirange.indexOf(')', comma), 10));
        }
        return new SequenceRanges(bounds.build().toArray());
    }

    static SequenceRanges of(LongStream numbers) {
        long[] sorted = numbers.sorted().toArray();
        var bounds = LongStream.builder();
        for (int i = 0; i < sorted.length; i++) {
            bounds.add(sorted[i]);
            while (i + 1 < sorted.length && sorted[i + 1] <= sorted[i] + 1) {
                i++;
            }
            bounds.add(sorted[i] + 1);
        }
        return new SequenceRanges(bounds.build().toArray());
    }

    int runs() {
        return bounds.length / 2;
    }

    long start(int run) {
        return bounds[2 * run];
    }

    long end(int run) {
        return bounds[2 * run + 1];
    }

    @Override
    public String toString() {
        return IntStream.range(0, runs())
                .mapToObj(run -> "[" + start(run) + "," + end(run) + ")")
                .collect(Collectors.joining(",", "{", "}"));
    }
}
