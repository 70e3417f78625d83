package dev.afterword.chaos;

import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;

/** The outcome of one run. */
record Report(
        Plan plan,
        Ledger.Findings findings,
        long duplicates,
        Operator.Counts operated,
        long segmentsRetired,
        Map<Fault, List<Duration>> recoveries,
        Duration took) {

    @Override
    public String toString() {
        var text = new StringBuilder("%s store, seed %d: %s in %s%n"
                .formatted(
                        words(plan.store()),
                        plan.seed(),
                        findings.clean() ? "passed" : "FAILED",
                        Durations.format(took)));
        BiConsumer<String, Long> line = (name, count) -> text.append("  %-26s %,10d%n".formatted(name, count));
        line.accept("committed", findings.committed());
        line.accept("deliveries", findings.deliveries());
        findings.mistakes().forEach((mistake, count) -> line.accept(words(mistake), count));
        line.accept("duplicates ignored", duplicates);
        line.accept("sent messages replayed", operated.sent());
        line.accept("dead letters replayed", operated.dead());
        line.accept("visiting subscribers", findings.visits());
        line.accept("timers withdrawn in time", findings.withdrawn());
        line.accept("ticks of a schedule", findings.ticks());
        line.accept("segments retired", segmentsRetired);
        text.append("  fault                           count    median     worst   (time to recover)\n");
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
