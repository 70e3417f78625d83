package dev.afterword.bench;

import static java.util.Objects.requireNonNull;

import dev.afterword.bench.harness.Child;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.workloads.Workloads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The JVM of one trial. Its arguments are the run's, then the workload and the contender. */
public final class TrialMain {
    /** Starts the line that says why a trial failed. */
    static final String FAILURE = "failure\t";

    private static final Logger LOG = LoggerFactory.getLogger(TrialMain.class);

    private TrialMain() {}

    public static void main(String[] arguments) {
        Child.endTogether();
        Workload workload = Workloads.all().stream()
                .filter(candidate -> candidate.name().equals(arguments[4]))
                .findFirst()
                .orElseThrow();
        int status = 1;
        try {
            requireNonNull(workload.trials().get(arguments[5])).run(Run.from(arguments));
            status = 0;
        } catch (Exception | LinkageError e) {
            LOG.error("The trial failed", e);
            System.out.println(FAILURE + e);
        } finally {
            // Pools and peers leave threads behind.
            System.exit(status);
        }
    }
}
