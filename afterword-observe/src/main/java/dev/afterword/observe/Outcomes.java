package dev.afterword.observe;

import dev.afterword.Outcome;
import java.util.Locale;

/** The word for each kind of outcome, in tags and span attributes. */
enum Outcomes {
    DELIVERED,
    RETRY,
    REJECTED,
    UNREACHABLE,
    GONE;

    static Outcomes of(Outcome outcome) {
        if (outcome instanceof Outcome.Delivered) {
            return DELIVERED;
        }
        if (outcome instanceof Outcome.Retry) {
            return RETRY;
        }
        if (outcome instanceof Outcome.Rejected) {
            return REJECTED;
        }
        return outcome instanceof Outcome.Unreachable ? UNREACHABLE : GONE;
    }

    String word() {
        return name().toLowerCase(Locale.ROOT);
    }
}
