package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The standard streams, in UTF-8. Each line is made safe here, so that no message's text can drive the terminal. */
final class Terminal {
    private static final Logger LOG = LoggerFactory.getLogger(Main.class);
    private static final Pattern UNSAFE =
            Pattern.compile("[\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069]");
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ssXXX", Locale.ROOT).withZone(ZoneId.systemDefault());

    private final InputStream in;
    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean interactive;
    private boolean logInstead;

    Terminal(InputStream in, OutputStream out, OutputStream err, boolean interactive) {
        this.in = in;
        this.out = new PrintWriter(new BufferedWriter(new OutputStreamWriter(out, UTF_8), 1 << 16));
        this.err = new PrintWriter(new BufferedWriter(new OutputStreamWriter(err, UTF_8)), true);
        this.interactive = interactive;
    }

    /** One line, with control characters and changes of direction spelled as JSON escapes. */
    static String safe(String text) {
        return UNSAFE.matcher(text).replaceAll(found -> switch (found.group()) {
            case "\n" -> "\\\\n";
            case "\t" -> " ";
            default ->
                String.format(Locale.ROOT, "\\\\u%04x", (int) found.group().charAt(0));
        });
    }

    static String time(@Nullable Instant at) {
        return at == null ? "-" : TIME.format(at);
    }

    static String number(long value) {
        return String.format(Locale.ROOT, "%,d", value);
    }

    /** Such as {@code 1 message} or {@code 2,000 messages}. */
    static String count(long value, String noun) {
        return number(value) + " " + noun + (value == 1 ? "" : "s");
    }

    InputStream in() {
        return in;
    }

    PrintWriter out() {
        return out;
    }

    PrintWriter err() {
        return err;
    }

    boolean interactive() {
        return interactive;
    }

    /** Sends notes and errors through the log, so that all of stderr is in its format. */
    void logInstead(boolean value) {
        logInstead = value;
    }

    /** A line of the result. */
    void line(String text) {
        out.println(safe(text));
    }

    /** A remark beside the result. */
    void note(String text) {
        out.flush();
        if (logInstead) {
            LOG.info("{}", text);
        } else {
            err.println(safe(text));
        }
    }

    void error(String text) {
        if (logInstead) {
            LOG.error("{}", text);
        } else {
            note("afterword: " + text);
        }
    }
}
