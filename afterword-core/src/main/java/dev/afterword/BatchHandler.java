package dev.afterword;

import java.util.List;

/** Delivers several messages in one call. A batch never holds two messages of one key. */
@FunctionalInterface
public interface BatchHandler<T> {
    /** Returns an outcome for each message, in the same order. A throw applies to all of them. */
    List<Outcome> handle(List<Message<T>> messages) throws Exception;
}
