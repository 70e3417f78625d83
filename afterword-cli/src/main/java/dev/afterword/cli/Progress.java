package dev.afterword.cli;

import java.time.Duration;
import java.util.function.LongConsumer;

/** Says on stderr how far a long job is: in place on a terminal, and a line now and then elsewhere. */
final class Progress implements LongConsumer, AutoCloseable {
    private static final long QUIET_AT_FIRST = Duration.ofSeconds(1).toNanos();
    private static final long BETWEEN_REDRAWS = Duration.ofMillis(200).toNanos();
    private static final long BETWEEN_LINES = Duration.ofSeconds(5).toNanos();
    private static final String ERASE_LINE = "\r\033[K";

    private final Terminal terminal;
    private final String verb;
    private final long started = System.nanoTime();
    private long next = started + QUIET_AT_FIRST;
    private boolean drawn;

    Progress(Terminal terminal, String verb) {
        this.terminal = terminal;
        this.verb = verb;
    }

    @Override
    public void accept(long done) {
        long now = System.nanoTime();
        if (now - next < 0) {
            return;
        }
        String text = verb + " " + Terminal.number(done) + " so far, "
                + Terminal.number(Math.round(done * 1e9 / (now - started))) + "/s";
        next = now + (terminal.interactive() ? BETWEEN_REDRAWS : BETWEEN_LINES);
        if (terminal.interactive()) {
            terminal.err().append(ERASE_LINE).append(text).flush();
            drawn = true;
        } else {
            terminal.note(text);
        }
    }

    @Override
    public void close() {
        if (drawn) {
            terminal.err().append(ERASE_LINE).flush();
        }
    }
}
