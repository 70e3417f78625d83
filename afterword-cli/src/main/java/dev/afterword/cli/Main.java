package dev.afterword.cli;

import dev.afterword.AfterwordException;
import dev.afterword.RateLimit;
import dev.afterword.config.ConfigException;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.support.Durations;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code afterword} command. */
public final class Main {
    static final int FINE = 0;
    static final int FAILED = 1;
    static final int WRONG_USE = 2;

    private static final Logger LOG = LoggerFactory.getLogger(Main.class);

    private Main() {}

    @SuppressWarnings("SystemConsoleNull")
    public static void main(String[] arguments) {
        // With this one, every JDK has no console unless there is a terminal.
        System.setProperty("jdk.console", "java.base");
        var terminal = new Terminal(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                System.console() != null && !"dumb".equals(System.getenv("TERM")));
        System.exit(run(terminal, System.getenv(), arguments));
    }

    static int run(Terminal terminal, Map<String, String> environment, String... arguments) {
        var shared = new SharedOptions(terminal, environment);
        var commands = new CommandLine(shared);
        Stream.of(
                        new DemoCommand(shared),
                        new MigrateCommand(shared),
                        new InspectCommand(shared),
                        new RelayCommand(shared),
                        new StageCommand(shared),
                        new StageCommand.Publish(shared),
                        new SubscriptionCommand.Subscribe(shared),
                        new SubscriptionCommand.Unsubscribe(shared),
                        new StatusCommand(shared),
                        new DeadCommand(shared),
                        new SearchCommand(shared),
                        new ShowCommand(shared),
                        new ReplayCommand(shared),
                        new DiscardCommand(shared),
                        new CancelCommand(shared),
                        new PauseCommand(shared),
                        new ResumeCommand(shared),
                        new HastenCommand(shared),
                        new PruneCommand(shared),
                        new EraseCommand(shared),
                        new HistoryCommand(shared),
                        new DoctorCommand(shared),
                        new DashboardCommand(shared),
                        EndpointCommand.all(shared),
                        new CommandLine(new CaptureCommand()).addSubcommand(new CaptureCommand.Remove(shared)),
                        new CommandLine(new InboxCommand()).addSubcommand(new InboxCommand.Prune(shared)),
                        new CompletionCommand())
                .forEach(commands::addSubcommand);
        int code = commands.setOut(terminal.out())
                .setErr(terminal.err())
                // A queue's name may begin with @.
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setUsageHelpWidth(100)
                .registerConverter(Duration.class, Arguments.reading(Durations::parse))
                .registerConverter(RateLimit.class, Arguments.reading(RelayConfig::parseRate))
                .setExecutionStrategy(parsed -> {
                    shared.startLogging();
                    refuseGarbled(commands, arguments);
                    return new CommandLine.RunLast().execute(parsed);
                })
                .setParameterExceptionHandler((e, ignored) -> misuse(terminal, e))
                .setExecutionExceptionHandler((e, command, parsed) -> failure(terminal, e))
                .execute(arguments);
        return terminal.out().checkError() && code == FINE ? FAILED : code;
    }

    // Java reads each byte that its locale lacks as this one character, so two keys could become the same.
    private static void refuseGarbled(CommandLine commands, String... arguments) {
        if (Stream.of(arguments).anyMatch(argument -> argument.indexOf('\ufffd') >= 0)) {
            throw new ParameterException(
                    commands, "An argument is not in the encoding of this locale. Use UTF-8, and set LC_ALL=C.UTF-8");
        }
    }

    private static int misuse(Terminal terminal, ParameterException e) {
        terminal.error(DatabaseUrl.hideCredentials(String.valueOf(e.getMessage())));
        UnmatchedArgumentException.printSuggestions(e, terminal.err());
        terminal.note("See: " + e.getCommandLine().getCommandSpec().qualifiedName() + " --help");
        return WRONG_USE;
    }

    private static int failure(Terminal terminal, Exception e) {
        boolean misuse = e instanceof ConfigException || e instanceof IllegalArgumentException;
        if (misuse
                || e instanceof AfterwordException
                || e instanceof IOException
                || e instanceof UncheckedIOException) {
            terminal.error(DatabaseUrl.hideCredentials(String.valueOf(e.getMessage())));
            LOG.debug("The command failed", e);
        } else {
            LOG.error("The command failed unexpectedly", e);
        }
        return misuse ? WRONG_USE : FAILED;
    }
}
