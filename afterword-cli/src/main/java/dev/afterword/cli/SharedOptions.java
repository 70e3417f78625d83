package dev.afterword.cli;

import dev.afterword.Outbox;
import dev.afterword.config.relay.ConfigFile;
import dev.afterword.config.relay.RelayConfig;
import java.net.URL;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.event.Level;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What all commands share. These options may stand before or after the command's name. */
@Command(
        name = "afterword",
        description = "A transactional outbox for PostgreSQL.",
        synopsisSubcommandLabel = "COMMAND",
        versionProvider = SharedOptions.Version.class,
        footer = "%nExit 0: fine. Exit 1: failed, or a threshold is crossed. Exit 2: wrong usage or configuration.")
final class SharedOptions {
    private static final String URL = "AFTERWORD_URL";
    private static final String URL_FILE = "AFTERWORD_URL_FILE";

    private final Terminal terminal;
    private final Map<String, String> environment;

    @Option(
            names = "--url",
            paramLabel = "URL",
            scope = ScopeType.INHERIT,
            description = "The database, as postgres://user:password@host/name. Default: AFTERWORD_URL.")
    @Nullable
    String url;

    @Option(
            names = "--config",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The relay's YAML. With it, commands also look behind the destinations.")
    @Nullable
    Path config;

    @Option(
            names = "--schema",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "The schema of Afterword's tables. Default: afterword.")
    @Nullable
    String schema;

    @Option(
            names = "--table",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "Use this table of your own instead of Afterword's.")
    @Nullable
    String table;

    @Option(
            names = "--log-format",
            paramLabel = "FORMAT",
            scope = ScopeType.INHERIT,
            description = "text (default) or json.")
    Logging.Format logFormat = Logging.Format.TEXT;

    @Option(
            names = "--log-level",
            paramLabel = "LEVEL",
            scope = ScopeType.INHERIT,
            description = "debug, info (default), warn or error.")
    Level logLevel = Level.INFO;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    SharedOptions(Terminal terminal, Map<String, String> environment) {
        this.terminal = terminal;
        this.environment = environment;
    }

    Terminal terminal() {
        return terminal;
    }

    Map<String, String> environment() {
        return environment;
    }

    void startLogging() {
        Logging.use(logFormat, logLevel);
        terminal.logInstead(logFormat == Logging.Format.JSON);
    }

    RelayConfig settings() {
        return config == null
                ? RelayConfig.EMPTY
                : ConfigFile.readWithoutSecrets(config, environment).config();
    }

    DatabaseUrl database() {
        String text = url != null ? url : environment.getOrDefault(URL, "");
        String file = environment.get(URL_FILE);
        if (url == null && text.isBlank() && file != null) {
            return DatabaseUrl.read(Path.of(file), environment);
        }
        if (text.isBlank()) {
            throw new IllegalArgumentException("No database is named. Give --url, or set " + URL
                    + ", such as postgres://user:password@localhost:5432/shop");
        }
        return DatabaseUrl.parse(text, environment);
    }

    /** The outbox that the settings name, unless the options name another. */
    Outbox outbox(RelayConfig settings, DataSource source) {
        Outbox.Builder outbox = settings.outbox(source);
        Optional.ofNullable(schema).ifPresent(outbox::schema);
        Optional.ofNullable(table).ifPresent(outbox::table);
        return outbox.build();
    }

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"afterword " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
