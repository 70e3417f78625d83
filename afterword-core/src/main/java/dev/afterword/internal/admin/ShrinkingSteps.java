package dev.afterword.internal.admin;

import dev.afterword.AfterwordException;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.StoreAdmin.Step;
import dev.afterword.internal.store.StoreAdmin.Steps;
import java.util.Optional;

/** Tries a step again at a quarter of its size when the server's statement timeout has cut it off. */
final class ShrinkingSteps implements Steps {
    private static final String QUERY_CANCELED = "57014";

    private final Steps steps;
    private int limit = Integer.MAX_VALUE;

    /** The steps must be safe to ask again after they have thrown. */
    ShrinkingSteps(Steps steps) {
        this.steps = steps;
    }

    @Override
    public Optional<Step> next(int most) {
        int size = Math.min(most, limit);
        try {
            return steps.next(size);
        } catch (AfterwordException e) {
            if (size == 1 || !Database.stateOf(e).equals(QUERY_CANCELED)) {
                throw e;
            }
            limit = Math.max(1, size / 4);
            return Optional.of(Step.NOTHING);
        }
    }
}
