package dev.afterword.bench;

import dev.afterword.bench.harness.Target;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Drain;
import dev.afterword.bench.methods.Latency;
import dev.afterword.bench.methods.Transactions;
import dev.afterword.bench.methods.WholeLife;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;

/** The main figures as bars in an SVG, in colours that read on a light and on a dark page. */
final class Chart {
    private static final List<Panel> PANELS = List.of(
            new Panel("whole-life", WholeLife.RATE, "Stage, deliver and prune: messages a second (more is better)"),
            new Panel("drain", Drain.RATE, "Drain: messages a second (more is better)"),
            new Panel("keys-1000", Drain.RATE, "Drain in order, 1,000 keys: messages a second (more is better)"),
            new Panel("staging", Transactions.FEW, "Staging, 8 writers: transactions a second (more is better)"),
            new Panel("latency", Latency.MEDIAN, "Commit to handler: median milliseconds (less is better)"));

    private static final int LABEL_WIDTH = 150;
    private static final int LONGEST_BAR = 480;
    private static final int ROW = 24;

    private final StringBuilder body = new StringBuilder();
    private int y;

    private record Panel(String workload, String figure, String title) {}

    private Chart() {}

    static String svg(Results results, List<Workload> workloads) {
        var chart = new Chart();
        for (Panel panel : PANELS) {
            workloads.stream()
                    .filter(workload -> workload.name().equals(panel.workload()))
                    .forEach(workload -> chart.draw(panel, results, workload));
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" role="img" width="720" height="%s" viewBox="0 0 720 %1$s"
                  font-family="system-ui, sans-serif" font-size="14" fill="#747c86">
                <title>Afterword beside its peers</title>
                %s</svg>
                """.formatted(chart.y, chart.body);
    }

    private void draw(Panel panel, Results results, Workload workload) {
        var bars = new LinkedHashMap<String, Double>();
        for (String contender : workload.trials().keySet()) {
            results.figure(workload, contender, panel.figure()).ifPresent(value -> bars.put(contender, value));
        }
        if (bars.isEmpty()) {
            return;
        }
        y += ROW;
        add("<text x='0' y='%s' font-weight='bold'>%s</text>".formatted(y, panel.title()));
        y += ROW / 3;
        double most = Collections.max(bars.values());
        bars.forEach((contender, value) -> {
            y += ROW;
            long width = Math.max(1, Math.round(LONGEST_BAR * value / most));
            String colour = contender.startsWith(Target.AFTERWORD) ? "#2f81f7" : "#9198a1";
            add("<text x='%s' y='%s' text-anchor='end'>%s</text>".formatted(LABEL_WIDTH - 8, y - 5, contender));
            add("<rect x='%s' y='%s' width='%s' height='16' fill='%s'/>".formatted(LABEL_WIDTH, y - 18, width, colour));
            add("<text x='%s' y='%s'>%s</text>".formatted(LABEL_WIDTH + width + 8, y - 5, Report.number(value)));
        });
        y += ROW / 2;
    }

    private void add(String element) {
        body.append(element).append('\n');
    }
}
