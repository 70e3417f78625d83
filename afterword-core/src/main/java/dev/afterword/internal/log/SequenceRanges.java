package dev.afterword.internal.log;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A set of message numbers as sorted runs, which PostgreSQL calls an {@code int8multirange}. */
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
        long[] starts = numbers.toArray();
        return merged(starts, LongStream.of(starts).map(number -> number + 1).toArray());
    }

    static SequenceRanges union(List<SequenceRanges> sets) {
        int runs = sets.stream().mapToInt(SequenceRanges::runs).sum();
        var starts = new long[runs];
        var ends = new long[runs];
        int at = 0;
        for (SequenceRanges set : sets) {
            for (int run = 0; run < set.runs(); run++, at++) {
                starts[at] = set.start(run);
                ends[at] = set.end(run);
            }
        }
        return merged(starts, ends);
    }

    // With starts and ends sorted apart, a run ends wherever the next start lies beyond the end of the same rank.
    private static SequenceRanges merged(long[] starts, long[] ends) {
        Arrays.sort(starts);
        Arrays.sort(ends);
        var bounds = LongStream.builder();
        for (int i = 0; i < starts.length; i++) {
            bounds.add(starts[i]);
            while (i + 1 < starts.length && starts[i + 1] <= ends[i]) {
                i++;
            }
            bounds.add(ends[i]);
        }
        return new SequenceRanges(bounds.build().toArray());
    }

    int runs() {
        return bounds.length / 2;
    }

    long size() {
        return IntStream.range(0, runs())
                .mapToLong(run -> end(run) - start(run))
                .sum();
    }

    long start(int run) {
        return bounds[2 * run];
    }

    long end(int run) {
        return bounds[2 * run + 1];
    }

    /** The run that holds this number, which must be in the set. */
    int runOf(long number) {
        int found = Arrays.binarySearch(bounds, number);
        return (found >= 0 ? found : -found - 2) / 2;
    }

    LongStream numbers() {
        return IntStream.range(0, runs()).boxed().flatMapToLong(run -> LongStream.range(start(run), end(run)));
    }

    @Override
    public String toString() {
        return IntStream.range(0, runs())
                .mapToObj(run -> "[" + start(run) + "," + end(run) + ")")
                .collect(Collectors.joining(",", "{", "}"));
    }
}
