package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.LayoutBase;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.io.StringWriter;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.logging.LogManager;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs to stderr, as text or JSON. Public because Logback finds it as a service. */
public final class Logging extends ContextAwareBase implements Configurator {
    private static volatile Format format = Format.TEXT;

    enum Format {
        TEXT,
        JSON
    }

    /** For Logback. */
    public Logging() {}

    /** Libraries stay at errors: the relay retells their troubles, and at finer levels they print secrets. */
    static void use(Format chosen, org.slf4j.event.Level level) {
        format = chosen;
        ((LoggerContext) LoggerFactory.getILoggerFactory())
                .getLogger("dev.afterword")
                .setLevel(Level.convertAnSLF4JLevel(level));
    }

    @Override
    public ExecutionStatus configure(LoggerContext context) {
        // The driver logs there, and quotes a URL that it cannot read, password and all.
        LogManager.getLogManager().reset();
        var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
        encoder.setContext(context);
        encoder.setCharset(UTF_8);
        encoder.setLayout(new LayoutBase<>() {
            @Override
            public String doLayout(ILoggingEvent event) {
                return (format == Format.JSON ? json(event) : text(event)) + System.lineSeparator();
            }
        });
        var stderr = new ConsoleAppender<ILoggingEvent>();
        stderr.setContext(context);
        stderr.setTarget("System.err");
        stderr.setEncoder(encoder);
        stderr.start();
        var root = context.getLogger(Logger.ROOT_LOGGER_NAME);
        root.setLevel(Level.ERROR);
        root.addAppender(stderr);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }

    private static String text(ILoggingEvent event) {
        var text = new StringBuilder(String.format(
                Locale.ROOT,
                "%s %-5s %s",
                event.getInstant().truncatedTo(ChronoUnit.MILLIS),
                event.getLevel(),
                Terminal.safe(String.valueOf(event.getFormattedMessage()))));
        if (event.getThrowableProxy() != null) {
            ThrowableProxyUtil.asString(event.getThrowableProxy())
                    .lines()
                    .forEach(line ->
                            text.append(System.lineSeparator()).append("    ").append(Terminal.safe(line)));
        }
        return text.toString();
    }

    private static String json(ILoggingEvent event) {
        var json = new Json()
                .with("time", event.getInstant().truncatedTo(ChronoUnit.MILLIS))
                .with("level", event.getLevel())
                .with("logger", event.getLoggerName())
                .with("message", event.getFormattedMessage());
        event.getMDCPropertyMap().forEach(json::with);
        if (event.getKeyValuePairs() != null) {
            event.getKeyValuePairs().forEach(pair -> json.with(pair.key, pair.value));
        }
        if (event.getThrowableProxy() != null) {
            json.with("exception", ThrowableProxyUtil.asString(event.getThrowableProxy()));
        }
        var text = new StringWriter();
        json.writeTo(text);
        return text.toString();
    }
}
