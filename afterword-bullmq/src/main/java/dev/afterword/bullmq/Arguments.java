package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** Builds the ARGV of a Lua script. The first argument is always the time, since BullMQ goes by its clients' clocks. */
final class Arguments {
    private final List<byte[]> values = new ArrayList<>();

    Arguments() {
        add(System.currentTimeMillis());
    }

    Arguments add(byte[] value) {
        values.add(value);
        return this;
    }

    Arguments add(String value) {
        return add(value.getBytes(UTF_8));
    }

    Arguments add(long value) {
        return add(Long.toString(value));
    }

    byte[][] toArray() {
        return values.toArray(byte[][]::new);
    }
}
