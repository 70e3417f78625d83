package dev.afterword.bench;

import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.workloads.Workloads;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command line of {@code bin/bench}. */
@Command(
        name = "bin/bench",
        sortOptions = false,
        description = "Runs Afterword and its peers on one PostgreSQL, and holds the figures to their targets.",
        footer = "Exits with 1 if a trial fails, as when a message does not arrive. A missed target is no failure.")
public final class Bench implements Callable<Integer> {
    @Option(names = "--quick", description = "Only the main workloads, beside their nearest peers: about ten minutes.")
    private boolean quick;

    @Option(names = "--only", split = ",", paramLabel = "WORKLOAD", description = "Only these workloads.")
    private List<String> only = new ArrayList<>();

    @Option(names = "--contenders", split = ",", paramLabel = "NAME", description = "Only these contenders.")
    private List<String> contenders = new ArrayList<>();

    @Option(names = "--scale", description = "Multiplies counts and times; 0.01 is a smoke test.")
    private double scale = 1;

    @Option(names = "--rounds", description = "How often the contenders of a workload take turns; 3 by default.")
    private int rounds = 3;

    @Option(
            names = {"--seconds", "--snapshot-seconds"},
            description = "The length of the steady load (1800 by default) and of the old-snapshot workloads (600).")
    private int seconds;

    @Option(names = "--jvm", paramLabel = "OPTION", description = "An option for each trial's JVM.")
    private List<String> jvmOptions = new ArrayList<>();

    @Option(
            names = "--results",
            description = "Written after each workload; benchmarks/target/results.json by default.")
    private Path file = Run.checkout().resolve("benchmarks/target/results.json");

    @Option(names = "--keep", description = "Keeps the saved results of the trials that this run leaves out.")
    private boolean keep;

    @Option(names = "--report", description = "Runs nothing, and reports the saved results.")
    private boolean reportOnly;

    @Option(names = "--json", description = "Prints JSON in place of Markdown tables.")
    private boolean json;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draws the main figures as an SVG.")
    private @Nullable Path chart;

    @Option(names = "--list", description = "Lists the workloads and their contenders.")
    private boolean list;

    @Option(names = "--help", usageHelp = true, description = "Shows this.")
    boolean help;

    private final CommandLine command = new CommandLine(this);
    private final List<Workload> workloads = Workloads.all();

    private Bench() {}

    public static void main(String[] arguments) {
        System.exit(new Bench().command.execute(arguments));
    }

    @Override
    public Integer call() throws Exception {
        if (list) {
            workloads.forEach(Bench::describe);
            return 0;
        }
        checkKnown("workload", only, workloads.stream().map(Workload::name));
        checkKnown("contender", contenders, chosen().stream().flatMap(one -> one.trials().keySet().stream()));
        check(scale > 0 && scale <= 2, "--scale must be above 0 and at most 2");
        check(seconds >= 0 && seconds <= 3000, "--seconds must be from 1 to 3000");
        check(rounds > 0 && rounds <= 20, "--rounds must be from 1 to 20");
        check(!reportOnly || Files.exists(file), "There are no results in " + file);
        Results results = reportOnly ? Results.read(file) : run();
        var report = new Report(results, only.isEmpty() ? workloads : chosen());
        System.out.println(json ? report.json() : report.markdown().strip());
        if (chart != null) {
            Files.writeString(chart, Chart.svg(results, workloads));
        }
        return results.anyFailed() ? 1 : 0;
    }

    private Results run() throws Exception {
        try (var trials = new Trials(scale, rounds, seconds, jvmOptions)) {
            var results = new Results(
                    Environment.describe(trials.postgresVersion()),
                    keep && Files.exists(file) ? Results.read(file).trials() : List.of());
            for (Workload workload : chosen()) {
                for (Results.Result result : trials.run(workload, contendersOf(workload))) {
                    System.err.printf(
                            "%s, %s (%.0f s): %s%n",
                            workload.name(), result.contender(), result.seconds(), Report.summary(result));
                    results = results.with(result);
                }
                results.write(file);
            }
            return results;
        }
    }

    private List<String> contendersOf(Workload workload) {
        return workload.trials().keySet().stream()
                .filter(name -> contenders.isEmpty() ? !quick || workload.isQuick(name) : contenders.contains(name))
                .toList();
    }

    private List<Workload> chosen() {
        Workload.Tier longest = quick ? Workload.Tier.QUICK : Workload.Tier.FULL;
        return workloads.stream()
                .filter(one -> only.isEmpty() ? one.tier().compareTo(longest) <= 0 : only.contains(one.name()))
                .toList();
    }

    private static void describe(Workload workload) {
        System.out.printf(
                "%-18s %-10s %s: %s%n",
                workload.name(),
                workload.tier().name().toLowerCase(Locale.ROOT).replace('_', ' '),
                workload.title(),
                String.join(", ", workload.trials().keySet()));
    }

    private void checkKnown(String what, List<String> given, Stream<String> names) {
        List<String> known = names.distinct().toList();
        for (String name : given) {
            check(known.contains(name), "There is no %s %s. Choose from: %s".formatted(what, name, known));
        }
    }

    private void check(boolean fine, String problem) {
        if (!fine) {
            throw new CommandLine.ParameterException(command, problem);
        }
    }
}
