package dev.afterword.internal.relay;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The attempts in flight, oldest first. The links are in the attempts, so that ending one is quick. */
final class Flights {
    private @Nullable Attempt oldest;
    private @Nullable Attempt newest;
    private int size;

    int size() {
        return size;
    }

    void start(Attempt attempt, long now) {
        attempt.state = Attempt.State.FLYING;
        attempt.startedAt = now;
        attempt.older = newest;
        if (newest == null) {
            oldest = attempt;
        } else {
            newest.newer = attempt;
        }
        newest = attempt;
        size++;
    }

    void end(Attempt attempt) {
        attempt.state = Attempt.State.ENDED;
        if (attempt.older == null) {
            oldest = attempt.newer;
        } else {
            attempt.older.newer = attempt.newer;
        }
        if (attempt.newer == null) {
            newest = attempt.older;
        } else {
            attempt.newer.older = attempt.older;
        }
        attempt.older = null;
        attempt.newer = null;
        size--;
    }

    List<Attempt> startedBy(long time) {
        var found = new ArrayList<Attempt>();
        for (Attempt attempt = oldest; attempt != null && attempt.startedAt - time <= 0; attempt = attempt.newer) {
            found.add(attempt);
        }
        return found;
    }
}
