package dev.afterword.internal.relay;

import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Delivery;
import dev.afterword.internal.store.Claim;
import org.jspecify.annotations.Nullable;

/** A claimed message on its way through a runner, whose lock guards these fields. */
final class Attempt implements Delivery {
    /** Roughly what a message takes in memory beside its payload and headers. */
    private static final int OVERHEAD_BYTES = 256;

    enum State {
        WAITING,
        FLYING,
        ENDED
    }

    final Claim.Item item;
    Lease lease;
    State state = State.WAITING;
    long startedAt;
    boolean probe;
    boolean abandoned;

    /** The next message of the same key. */
    @Nullable
    Attempt follower;

    /** Its neighbours among the attempts in flight. */
    @Nullable
    Attempt older;

    @Nullable
    Attempt newer;

    @Nullable
    Worker worker;

    @Nullable
    Runnable cancel;

    private final QueueRunner runner;

    Attempt(QueueRunner runner, Lease lease, Claim.Item item) {
        this.runner = runner;
        this.lease = lease;
        this.item = item;
    }

    long bytes() {
        long bytes = OVERHEAD_BYTES + (long) message().payload().length;
        if (!message().headers().isEmpty()) {
            for (var header : message().headers().entrySet()) {
                bytes += header.getKey().length() + header.getValue().length();
            }
        }
        return bytes;
    }

    @Override
    public Message<byte[]> message() {
        return item.message();
    }

    @Override
    public void complete(Outcome outcome) {
        runner.complete(this, requireNonNull(outcome, "The outcome is null"));
    }

    @Override
    public void onAbandoned(Runnable action) {
        if (!runner.keepUntilAbandoned(this, action)) {
            action.run();
        }
    }
}
