package dev.afterword.dashboard.internal;

import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the operator, on the page that follows a button, what it did or why it did nothing. The address names one of
 * these and carries no sentence of its own.
 */
enum Confirmation {
    PAUSED("Paused %s. Attempts in flight will finish, and staging goes on."),
    ALREADY_PAUSED("Nothing changed: %s was already paused."),
    RESUMED("Resumed %s."),
    NOT_PAUSED("Nothing changed: %s was not paused."),
    STOPPING("The action will stop after its current transaction."),
    NOT_RUNNING("Nothing changed: that action had already ended.");

    private final String text;

    Confirmation(String text) {
        this.text = text;
    }

    void show(Request request, String page, String subject) {
        request.redirect(page, "did", this, "to", subject);
    }

    static @Nullable String textFor(Request request) {
        return Stream.of(values())
                .filter(one -> one.name().equals(request.field("did")))
                .map(one -> one.text.replace("%s", Objects.requireNonNullElse(request.field("to"), "")))
                .findFirst()
                .orElse(null);
    }
}
