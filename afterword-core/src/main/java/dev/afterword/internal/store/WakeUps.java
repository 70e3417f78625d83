package dev.afterword.internal.store;

/** Lets a relay sleep until the next commit. It only shortens latency: polling alone delivers everything. */
public interface WakeUps extends AutoCloseable {
    /** For a relay that only polls. */
    WakeUps NONE = new WakeUps() {};

    /** Asks to be woken by the next commit. Once that is in place the relay is woken, to poll once more. */
    default void arm() {}

    /** Whether a commit will wake the relay. */
    default boolean armed() {
        return false;
    }

    @Override
    default void close() {}
}
