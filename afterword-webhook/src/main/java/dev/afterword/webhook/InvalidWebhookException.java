package dev.afterword.webhook;

/** A request is not a genuine, recent webhook. Answer 401. The text says why, and repeats nothing of the request. */
public final class InvalidWebhookException extends RuntimeException {
    private static final long serialVersionUID = 1;

    InvalidWebhookException(String message) {
        super(message);
    }
}
