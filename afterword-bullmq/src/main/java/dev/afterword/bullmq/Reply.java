package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.support.Texts;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads the elements of an array that a Lua script returned, each as the type that the caller expects. */
record Reply(List<?> values) {
    int size() {
        return values.size();
    }

    byte[] bytes(int index) {
        return (byte[]) values.get(index);
    }

    String text(int index) {
        return new String(bytes(index), UTF_8);
    }

    long number(int index) {
        return (Long) values.get(index);
    }

    Reply array(int index) {
        return new Reply((List<?>) values.get(index));
    }

    /** Reads each element, all of which are arrays. */
    <T> List<T> rows(Function<Reply, T> reader) {
        return IntStream.range(0, size()).mapToObj(this::array).map(reader).toList();
    }

    /** The elements as one line for a log. */
    String summary() {
        return Texts.line(IntStream.range(0, size()).mapToObj(this::text).collect(Collectors.joining(", ")));
    }
}
