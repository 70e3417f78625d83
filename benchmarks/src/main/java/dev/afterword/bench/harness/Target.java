package dev.afterword.bench.harness;

import java.util.List;
import java.util.stream.Stream;

/** A bound on one of Afterword's figures, or on its ratio to the highest of some other figures. */
public record Target(String contender, String figure, boolean atLeast, double bound, List<Baseline> baselines) {
    /** The name of the contender that targets are about, unless they name another. */
    public static final String AFTERWORD = "afterword";

    public record Baseline(String contender, String figure) {}

    public static Target atLeast(double bound, String figure) {
        return new Target(AFTERWORD, figure, true, bound, List.of());
    }

    public static Target atMost(double bound, String figure) {
        return new Target(AFTERWORD, figure, false, bound, List.of());
    }

    /** Makes the bound a multiple of the same figure of a peer, or of the highest among several. */
    public Target times(String... peers) {
        List<Baseline> theirs =
                Stream.of(peers).map(peer -> new Baseline(peer, figure)).toList();
        return new Target(contender, figure, atLeast, bound, theirs);
    }

    /** Makes the bound a multiple of another of Afterword's figures. */
    public Target timesOwn(String other) {
        return new Target(contender, figure, atLeast, bound, List.of(new Baseline(AFTERWORD, other)));
    }

    /** Holds another of Afterword's contenders to the bound. */
    public Target of(String other) {
        return new Target(other, figure, atLeast, bound, baselines);
    }

    public boolean isMetBy(double measured) {
        return atLeast ? measured >= bound : measured <= bound;
    }
}
