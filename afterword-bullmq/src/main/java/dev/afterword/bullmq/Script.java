package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lettuce.core.codec.Base16;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Lua scripts, each made of common.lua and its own files. */
enum Script {
    CHECK("check"),
    ADD("add"),
    EXCHANGE("finish", "claim", "exchange"),
    RENEW("renew"),
    STALLED("stalled"),
    BACKLOG("backlog"),
    FAILED("failed"),
    FIND("find"),
    DISCARD("discard"),
    SPAN("span"),
    REPLAY("replay");

    /** The most jobs that one call may name; MOST in common.lua. */
    static final int MOST_JOBS = 1000;

    private final String source;
    private final String digest;

    Script(String... files) {
        source = read("common") + Stream.of(files).map(Script::read).collect(Collectors.joining());
        digest = Base16.digest(source.getBytes(UTF_8));
    }

    String source() {
        return source;
    }

    String digest() {
        return digest;
    }

    private static String read(String name) {
        try (InputStream file = requireNonNull(Script.class.getResourceAsStream(name + ".lua"), name)) {
            return new String(file.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
