package dev.afterword.bench;

import dev.afterword.bench.harness.Child;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One contender's trial, in a JVM of its own that stays warm while the other contenders have their turns. */
final class TrialProcess {
    private static final Duration LONGEST_TURN = Duration.ofMinutes(10);

    private final Workload workload;
    private final String contender;
    private final Run run;
    private final List<String> jvmOptions;
    private final Map<String, Double> figures = new LinkedHashMap<>();
    private @Nullable Child child;
    private @Nullable String failure;
    private double seconds;

    TrialProcess(Workload workload, String contender, Run run, List<String> jvmOptions) {
        this.workload = workload;
        this.contender = contender;
        this.run = run;
        this.jvmOptions = jvmOptions;
    }

    String contender() {
        return contender;
    }

    /** Lets the trial work until it ends or hands the machine back. Returns whether it wants another turn. */
    boolean takeTurn() throws IOException, InterruptedException {
        long start = System.nanoTime();
        Child jvm = startOrResume();
        Duration limit = workload.tier() == Workload.Tier.ON_REQUEST
                ? LONGEST_TURN.plus(run.longRun(Duration.ofHours(1)))
                : LONGEST_TURN;
        var watchdog = CompletableFuture.runAsync(
                jvm::close, CompletableFuture.delayedExecutor(limit.toSeconds(), TimeUnit.SECONDS));
        try {
            for (Iterator<String> lines = jvm.lines().iterator(); lines.hasNext(); ) {
                String line = lines.next();
                if (line.equals(Run.TURN_OVER)) {
                    return true;
                }
                read(line);
            }
            int status = jvm.process().waitFor();
            if (status != 0 && failure == null) {
                failure = "Its JVM ended with status " + status;
            }
            return false;
        } finally {
            watchdog.cancel(false);
            seconds += Samples.secondsSince(start);
        }
    }

    Results.Result result(double scale) {
        return new Results.Result(workload.name(), contender, scale, seconds, figures, failure);
    }

    private Child startOrResume() throws IOException {
        if (child == null) {
            // G1, as on a server: a JVM picks another collector on a small machine.
            var options = new ArrayList<>(List.of("-XX:+UseG1GC", "-XX:+ExitOnOutOfMemoryError"));
            // The first touch of a page is dear on a virtual machine, and a service that has run for a while is past
            // it.
            options.addAll(List.of("-Xms" + workload.heap(), "-Xmx" + workload.heap(), "-XX:+AlwaysPreTouch"));
            options.addAll(jvmOptions);
            child = Child.java(options, TrialMain.class, run.arguments(workload.name(), contender));
        } else if (child.process().isAlive()) {
            child.send("");
        }
        return child;
    }

    private void read(String line) {
        if (line.startsWith(Run.FIGURE)) {
            String[] fields = line.split("\t", -1);
            figures.put(fields[1], Double.valueOf(fields[2]));
        } else if (line.startsWith(TrialMain.FAILURE)) {
            failure = line.substring(TrialMain.FAILURE.length());
        } else {
            System.err.println(line);
        }
    }
}
