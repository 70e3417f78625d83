package dev.afterword.internal.relay;

import dev.afterword.Message;
import dev.afterword.internal.store.Claim;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One claimed message, from its claim to its outcome. It is plain data, which only its queue's state changes. */
final class Attempt {
    /** Roughly what a message takes in memory beside its payload and headers. */
    static final int OVERHEAD_BYTES = 256;

    enum State {
        WAITING,
        IN_FLIGHT,
        ENDED
    }

    final Claim.Item item;
    final long bytes;
    Lease lease;
    State state = State.WAITING;
    long startedAt;

    /** Whether it tests a destination whose breaker is open. */
    boolean probe;

    /** Whether the relay gave it up, at its deadline or at a shutdown. */
    boolean abandoned;

    /** The next message of the same key, which starts only when this one is delivered. */
    @Nullable
    Attempt follower;

    /** What the sender wants done if it is abandoned. */
    @Nullable
    Runnable cancel;

    Attempt(Lease lease, Claim.Item item) {
        this.lease = lease;
        this.item = item;
        Message<byte[]> message = item.message();
        bytes = OVERHEAD_BYTES + length(message.headers()) + length(message.context()) + message.payload().length;
    }

    Message<byte[]> message() {
        return item.message();
    }

    private static long length(Map<String, String> texts) {
        return texts.isEmpty()
                ? 0
                : texts.entrySet().stream()
                        .mapToLong(
                                text -> text.getKey().length() + text.getValue().length())
                        .sum();
    }
}
