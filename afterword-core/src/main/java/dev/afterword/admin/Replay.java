package dev.afterword.admin;

import dev.afterword.RateLimit;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How to replay. Immutable.
 *
 * @param asNew stage copies with new ids, which receivers do not know as repeats; a copied dead letter is discarded
 * @param dryRun only count
 * @param beyondInboxMemory also replay messages so old that a receiver may act on them a second time
 * @param rate how fast messages go back to their queue; null for no limit
 * @param progress told the number done so far, after each transaction
 */
public record Replay(
        boolean asNew,
        boolean dryRun,
        boolean beyondInboxMemory,
        @Nullable RateLimit rate,
        LongConsumer progress) {

    /** The same ids, at full speed. */
    public static final Replay DEFAULT = new Replay(false, false, false, null, done -> {});

    public Replay asNew(boolean value) {
        return new Replay(value, dryRun, beyondInboxMemory, rate, progress);
    }

    public Replay dryRun(boolean value) {
        return new Replay(asNew, value, beyondInboxMemory, rate, progress);
    }

    public Replay beyondInboxMemory(boolean value) {
        return new Replay(asNew, dryRun, value, rate, progress);
    }

    public Replay rate(@Nullable RateLimit value) {
        return new Replay(asNew, dryRun, beyondInboxMemory, value, progress);
    }

    public Replay progress(LongConsumer value) {
        return new Replay(asNew, dryRun, beyondInboxMemory, rate, value);
    }
}
