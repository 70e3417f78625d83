package dev.afterword;

/** Thrown by a handler to say "never": the message becomes a dead letter at once. */
public final class RejectedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public RejectedException(String reason) {
        super(reason);
    }

    public RejectedException(String reason, Throwable cause) {
        super(reason, cause);
    }
}
