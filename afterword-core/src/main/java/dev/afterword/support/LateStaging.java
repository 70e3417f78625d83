package dev.afterword.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * Tells the test kit that a framework integration refused a message because its transaction had already ended.
 * Frameworks swallow what is thrown after a commit, so without this a test would pass although the message was lost.
 */
public final class LateStaging {
    private static final List<Consumer<RuntimeException>> WATCHERS = new CopyOnWriteArrayList<>();

    private LateStaging() {}

    public static void report(RuntimeException refusal) {
        WATCHERS.forEach(watcher -> watcher.accept(refusal));
    }

    /** Passes on each refusal in this JVM, until the result is run. */
    public static Runnable watch(Consumer<RuntimeException> watcher) {
        WATCHERS.add(watcher);
        return () -> WATCHERS.remove(watcher);
    }
}
