package dev.afterword.chaos;

import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The outcome of one run. */
record Report(
        Plan plan,
        Ledger.Findings findings,
        long duplicates,
        Operator.Counts operated,
        Map<Fault, List<Duration>> recoveries,
        Duration took) {

    @Override
    public String toString() {
        var text = new StringBuilder("""
                %s store, seed %d: %s in %s
                  committed                  %,10d
                  lost                       %,10d
                  from a rollback            %,10d
                  out of order               %,10d
                  effects repeated           %,10d
                  duplicates ignored         %,10d
                  sent messages replayed     %,10d
                  dead letters replayed      %,10d
                  fault                           count    median     worst   (time to recover)
                """.formatted(
                        words(plan.store()),
                        plan.seed(),
                        findings.clean() ? "passed" : "FAILED",
                        Durations.format(took),
                        findings.committed(),
                        findings.lost(),
                        findings.fromRollbacks(),
                        findings.outOfOrder(),
                        findings.repeatedEffects(),
                        duplicates,
                        operated.sent(),
                        operated.dead()));
        recoveries.forEach((fault, times) -> {
            List<String> sorted = times.stream().sorted().map(Durations::format).toList();
            text.append("  %-26s %10d %9s %9s%n"
                    .formatted(
                            words(fault), sorted.size(), sorted.get(sorted.size() / 2), sorted.get(sorted.size() - 1)));
        });
        return text.toString();
    }

    static String words(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
