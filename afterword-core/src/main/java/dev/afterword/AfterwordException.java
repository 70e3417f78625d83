package dev.afterword;

/** Afterword could not do what was asked. The text names the cause, and never holds a payload or a secret. */
public final class AfterwordException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public AfterwordException(String message) {
        super(message);
    }

    public AfterwordException(String message, Throwable cause) {
        super(message, cause);
    }
}
