package dev.afterword.bench;

import dev.afterword.bench.harness.Target;
import dev.afterword.bench.harness.Workload;
import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Results held to their targets, as Markdown tables that also read well in a terminal, or as JSON. */
record Report(Results results, List<Workload> workloads) {
    /** A target and what became of it. Both are null if a figure that it needs is missing. */
    record Verdict(
            String workload,
            String target,
            @Nullable Double measured,
            @Nullable Boolean met) {}

    /** Three significant digits. */
    static String number(double value) {
        return new DecimalFormat("#,##0.######", DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(BigDecimal.valueOf(value).round(new MathContext(3)));
    }

    static String summary(Results.Result result) {
        return result.failure() != null
                ? "FAILED: " + result.failure()
                : result.figures().entrySet().stream()
                        .map(figure -> figure.getKey() + " " + number(figure.getValue()))
                        .collect(Collectors.joining("; "));
    }

    List<Verdict> verdicts() {
        return measured().stream()
                .flatMap(workload -> workload.targets().stream().map(target -> judge(workload, target)))
                .toList();
    }

    String json() {
        var all = new LinkedHashMap<String, Object>();
        all.put("environment", results.environment());
        all.put("trials", results.trials());
        all.put("targets", verdicts());
        return Results.JSON.writeValueAsString(all);
    }

    String markdown() {
        var text = new StringBuilder("### Hardware and versions\n\n");
        text.append(table(
                List.of("Part", "Used"),
                results.environment().entrySet().stream().map(fact -> List.of(fact.getKey(), fact.getValue()))));
        measured().forEach(workload -> text.append(figures(workload)));
        return text.append("### Targets\n\n")
                .append(table(
                        List.of("Workload", "Target", "Measured", "Met"),
                        verdicts().stream().map(Report::row)))
                .toString();
    }

    private List<Workload> measured() {
        return workloads.stream().filter(one -> !results.of(one).isEmpty()).toList();
    }

    private Verdict judge(Workload workload, Target target) {
        Optional<Double> measured = results.figure(workload, target.contender(), target.figure());
        String whose = target.contender().equals(Target.AFTERWORD) ? "" : target.contender() + ", ";
        String text =
                whose + target.figure() + (target.atLeast() ? ": at least " : ": at most ") + number(target.bound());
        if (!target.baselines().isEmpty()) {
            Optional<Double> best = target.baselines().stream()
                    .flatMap(other -> results.figure(workload, other.contender(), other.figure()).stream())
                    .max(Double::compare);
            measured = measured.flatMap(ours -> best.map(theirs -> ours / theirs));
            text += target.baselines().stream()
                    .map(other -> other.contender().equals(target.contender()) ? other.figure() : other.contender())
                    .collect(Collectors.joining(" or ", " x ", ""));
        }
        return new Verdict(
                workload.name(),
                text,
                measured.orElse(null),
                measured.map(target::isMetBy).orElse(null));
    }

    private static List<String> row(Verdict verdict) {
        Double measured = verdict.measured();
        String met = Boolean.TRUE.equals(verdict.met()) ? "yes" : "NO";
        return measured == null
                ? List.of(verdict.workload(), verdict.target(), "not measured", "")
                : List.of(verdict.workload(), verdict.target(), number(measured), met);
    }

    private String figures(Workload workload) {
        List<Results.Result> trials = results.of(workload);
        var header = new ArrayList<>(List.of("Figure"));
        trials.forEach(trial -> header.add(trial.contender()));
        Stream<List<String>> rows = trials.stream()
                .flatMap(trial -> trial.figures().keySet().stream())
                .distinct()
                .map(figure -> Stream.concat(Stream.of(figure), trials.stream().map(trial -> cell(trial, figure)))
                        .toList());
        var text = new StringBuilder("### %s (`%s`)\n\n".formatted(workload.title(), workload.name()));
        text.append(table(header, rows));
        trials.stream()
                .filter(trial -> trial.failure() != null)
                .forEach(trial -> text.append(trial.contender() + " " + summary(trial) + "\n\n"));
        trials.stream()
                .map(Results.Result::scale)
                .filter(scale -> scale != 1)
                .distinct()
                .forEach(scale -> text.append("Counts and times were scaled by " + number(scale) + ".\n\n"));
        return text.toString();
    }

    private static String cell(Results.Result trial, String figure) {
        Double value = trial.figures().get(figure);
        return value == null ? "" : number(value);
    }

    private static String table(List<String> header, Stream<List<String>> body) {
        var rows = new ArrayList<>(Stream.concat(Stream.of(header), body).toList());
        int[] widths = IntStream.range(0, header.size())
                .map(column ->
                        rows.stream().mapToInt(row -> row.get(column).length()).reduce(3, Math::max))
                .toArray();
        rows.add(1, IntStream.of(widths).mapToObj("-"::repeat).toList());
        return rows.stream()
                .map(row -> IntStream.range(0, widths.length)
                        .mapToObj(column -> row.get(column)
                                + " ".repeat(widths[column] - row.get(column).length()))
                        .collect(Collectors.joining(" | ", "| ", " |\n")))
                .collect(Collectors.joining("", "", "\n"));
    }
}
