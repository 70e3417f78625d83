package dev.afterword.destination;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.Propagator;

/** One attempt to deliver one message. The sender reports the outcome here, from any thread. */
public interface Delivery {
    Message<byte[]> message();

    /** Ends the attempt. Only the first outcome counts. Never blocks on I/O. */
    void complete(Outcome outcome);

    /** Runs this if the relay gives the attempt up, at its deadline or at shutdown; at once if it already has. */
    void onAbandoned(Runnable cancel);

    /**
     * Makes the trace context that this message was staged in current on this thread, until the result is closed. An
     * instrumented client then continues that trace, and does not overwrite the message's {@code traceparent} with
     * another. Use it around each message of a batch; for a sender whose batch size is 1, the relay has done it.
     */
    default Propagator.Scope enterContext() {
        return () -> {};
    }
}
