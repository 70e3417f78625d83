package dev.afterword.bench.harness;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A trial for each contender, and the targets that their figures are held to.
 *
 * @param heap the most heap that a trial's JVM gets
 * @param quickPeers the contenders that a quick run has beside Afterword
 */
public record Workload(
        String name,
        String title,
        Tier tier,
        String heap,
        Map<String, Trial> trials,
        List<Target> targets,
        List<String> quickPeers) {

    /** The shortest run that includes a workload. */
    public enum Tier {
        QUICK,
        FULL,
        ON_REQUEST
    }

    /** Measures one contender, in a JVM and a database of its own. */
    @FunctionalInterface
    public interface Trial {
        void run(Run run) throws Exception;
    }

    public static Workload of(String name, String title) {
        return new Workload(name, title, Tier.FULL, "1g", Map.of(), List.of(), List.of());
    }

    public Workload in(Tier value) {
        return new Workload(name, title, value, heap, trials, targets, quickPeers);
    }

    /** Puts it in the quick run, with these contenders beside Afterword. */
    public Workload quickBeside(String... peers) {
        return new Workload(name, title, Tier.QUICK, heap, trials, targets, List.of(peers));
    }

    public boolean isQuick(String contender) {
        return contender.equals(Target.AFTERWORD) || quickPeers.contains(contender);
    }

    public Workload withHeap(String value) {
        return new Workload(name, title, tier, value, trials, targets, quickPeers);
    }

    public Workload trial(String contender, Trial trial) {
        var more = new LinkedHashMap<>(trials);
        more.put(contender, trial);
        return new Workload(name, title, tier, heap, more, targets, quickPeers);
    }

    public Workload target(Target target) {
        var more = new ArrayList<>(targets);
        more.add(target);
        return new Workload(name, title, tier, heap, trials, more, quickPeers);
    }
}
