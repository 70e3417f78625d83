package dev.afterword.destination;

import dev.afterword.Message;
import dev.afterword.Outcome;

/** One attempt at one message. Thread-safe. */
public interface Delivery {
    Message<byte[]> message();

    /** Ends the attempt. Only the first outcome counts. Never blocks on I/O. */
    void complete(Outcome outcome);

    /** Runs this if the relay gives the attempt up, at its deadline or at shutdown; at once if it already has. */
    void onAbandoned(Runnable cancel);
}
