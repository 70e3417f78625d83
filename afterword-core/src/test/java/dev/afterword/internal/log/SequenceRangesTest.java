package dev.afterword.internal.log;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Compares sets of runs with plain sets of numbers, on seeded random input. */
class SequenceRangesTest {
    @Test
    void runsAgreeWithAPlainSet() {
        var random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            long base = random.nextBoolean() ? -40 : random.nextLong(Long.MAX_VALUE / 2);
            var all = new TreeSet<Long>();
            var parts = new ArrayList<SequenceRanges>();
            for (int part = random.nextInt(4); part > 0; part--) {
                long[] numbers =
                        random.longs(random.nextInt(40), base, base + 80).toArray();
                Arrays.stream(numbers).forEach(all::add);
                parts.add(SequenceRanges.of(Arrays.stream(numbers)));
            }

            var union = SequenceRanges.parse(SequenceRanges.union(parts).toString());

            assertThat(union.numbers().boxed().toList()).isEqualTo(new ArrayList<>(all));
            assertThat(union.size()).isEqualTo(all.size());
            assertThat(union.runs())
                    .isEqualTo(all.stream().filter(n -> !all.contains(n - 1)).count());
            for (long number : all) {
                int run = union.runOf(number);
                assertThat(number).isBetween(union.start(run), union.end(run) - 1);
            }
        }
    }
}
