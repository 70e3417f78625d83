package dev.afterword.internal.store;

import dev.afterword.Message;
import dev.afterword.admin.Erasure;
import dev.afterword.internal.store.StoreAdmin.Steps;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a store deletes messages, by age or on request. The class {@code Pruning} decides which may go. Any number of
 * callers may work at once, and a step that has thrown may be asked for again with a smaller size.
 */
public interface Cleanup {
    /** The queues that have something delivered or discarded before this time. */
    List<String> queuesSettledBefore(Instant time);

    /**
     * Removes what was delivered or discarded before this time in these queues. The archiver, if any, gets each
     * message first, outside any transaction. What it throws ends the step.
     */
    Steps prune(Instant before, List<String> queues, @Nullable Consumer<List<Message<byte[]>>> archiver);

    /**
     * Frees the space of pruned messages, and deletes the store's own records that nothing needs.
     *
     * @param retention freeing may be put off for a part of this, if that makes it cheaper; zero puts nothing off
     * @param runner runs steps to their end
     */
    default void reclaimSpace(Duration retention, Consumer<Steps> runner) {}

    /** Removes the messages, in whatever state they are. In a dry run the steps only count them. */
    Steps erase(Erasure erasure, boolean dryRun);
}
