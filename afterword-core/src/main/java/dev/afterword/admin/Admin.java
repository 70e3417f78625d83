package dev.afterword.admin;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What operators see and do. It reads the database, so it is right when no relay runs. Thread-safe. */
public interface Admin {
    /** Deletes messages sent or discarded longer ago than this, in small batches, and returns how many. */
    long prune(Duration olderThan, @Nullable Archiver archiver);
}
