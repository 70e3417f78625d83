package dev.afterword.support;

import static java.util.Objects.requireNonNull;

/** Words for what a client library threw. */
public final class Failures {
    private static final int DEEPEST = 8;

    private Failures() {}

    /** The innermost cause, which names the problem where its wrappers only name the call. */
    public static Throwable root(Throwable thrown) {
        Throwable root = thrown;
        for (int depth = 0; depth < DEEPEST && root.getCause() != null; depth++) {
            root = requireNonNull(root.getCause());
        }
        return root;
    }

    /** The kind and the text of the innermost cause. */
    public static String describe(Throwable thrown) {
        Throwable root = root(thrown);
        return root.getClass().getSimpleName() + (root.getMessage() == null ? "" : ": " + root.getMessage());
    }
}
