package dev.afterword.cli;

import dev.afterword.Outbox;
import dev.afterword.RateLimit;
import dev.afterword.Relay;
import dev.afterword.RouteOptions;
import dev.afterword.config.ConfigException;
import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.config.relay.ConfigFile;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.support.Durations;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the relay that a file describes: as a service that reloads the file, once, or only to check the file. */
@Command(
        name = "relay",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Deliver the queues of --config until stopped.")
final class RelayCommand implements Callable<Integer> {
    private static final Logger LOG = LoggerFactory.getLogger(RelayCommand.class);

    @Option(names = "--check", description = "Only check the file; needs no database and no secrets.")
    boolean check;

    @Option(names = "--once", description = "Deliver what is due, and exit.")
    boolean once;

    private final SharedOptions shared;

    RelayCommand(SharedOptions shared) {
        this.shared = shared;
    }

    @Override
    public Integer call() throws InterruptedException {
        if (shared.config == null) {
            throw new IllegalArgumentException("The relay needs its queues: give --config FILE");
        }
        if (check) {
            check(ConfigFile.readWithoutSecrets(shared.config, shared.environment()));
        } else if (once) {
            return runOnce(withQueues(
                    ConfigFile.read(shared.config, shared.environment()).config()));
        } else {
            try (var watch = new ConfigWatch(shared.config, shared.environment())) {
                serve(withQueues(watch.first()), watch);
            }
        }
        return Main.FINE;
    }

    private void check(ConfigFile file) {
        RelayConfig config = withQueues(file.config());
        var unchecked = new ArrayList<>(file.unchecked());
        Secret source = config.capture() == null ? null : config.capture().url();
        if (source != null) {
            ConfigFile.unlessSecretMissing(
                    unchecked, () -> ConfigPath.ROOT.at("capture").required("url", source, CaptureCommand::source));
        }
        printRoutes(config);
        unchecked.forEach(why -> shared.terminal().note("Not checked to the end. " + why));
    }

    private int runOnce(RelayConfig config) {
        DatabaseUrl url = shared.database();
        try (var pool = Connections.forService(url)) {
            Relay.Builder builder = relay(config, shared.outbox(config, pool), url);
            config.routes().forEach(builder::route);
            return SingleRun.run(builder, shared.terminal());
        }
    }

    /** A relay with all that the settings ask for, except its routes. */
    private static Relay.Builder relay(RelayConfig config, Outbox outbox, DatabaseUrl url) {
        Relay.Builder builder = config.relay(outbox);
        if (config.capture() != null) {
            builder.capture(CaptureCommand.capture(config.capture(), url));
        }
        return builder;
    }

    private void serve(RelayConfig config, ConfigWatch watch) throws InterruptedException {
        DatabaseUrl url = shared.database();
        var stop = new CountDownLatch(1);
        Signals.onStop(stop::countDown);
        watch.catchHangUps();
        var routes = new LiveRoutes();
        try (var pool = Connections.forService(url)) {
            Outbox outbox = shared.outbox(config, pool);
            Relay.Builder builder = relay(config, outbox, url);
            try (var monitors = new Monitors(
                    config, outbox, config.admin(outbox).withSenders(routes::senders), shared.terminal())) {
                monitors.expect(builder, watch::isRefused);
                monitors.use(config.http(), config.alerts());
                if (!Connections.awaitServer(url, pool, stop)) {
                    return;
                }
                try (Relay relay = builder.start()) {
                    routes.apply(config, relay, () -> {});
                    monitors.started(relay);
                    watch.start(next -> reload(config, withQueues(next), routes, relay, monitors));
                    LOG.info(
                            "Relaying {} from {}",
                            Terminal.count(config.queues().size(), "route"),
                            url);
                    stop.await();
                    watch.close();
                    LOG.info("Stopping: attempts in flight may finish, and the rest is handed back");
                }
            }
        }
        LOG.info("Stopped");
    }

    private static void reload(RelayConfig first, RelayConfig next, LiveRoutes routes, Relay relay, Monitors monitors) {
        // Routes meant for another store must not be given this one's messages.
        if (!Objects.equals(first.schema(), next.schema())
                || !Objects.equals(first.table(), next.table())
                || !Objects.equals(first.columns(), next.columns())
                || !Objects.equals(first.statuses(), next.statuses())) {
            throw new ConfigException("", "schema and table change only with a restart");
        }
        int changed = routes.apply(next, relay, () -> monitors.use(next.http(), next.alerts()));
        LOG.info("Reloaded the settings: {} changed", Terminal.count(changed, "route"));
        if (!fixed(first).equals(fixed(next))) {
            LOG.warn("Only queues, defaults, rates, http and alerts are reloaded; the other changes need a restart");
        }
    }

    private static List<@Nullable Object> fixed(RelayConfig config) {
        return Arrays.asList(
                config.lease(),
                config.retention(),
                config.archive(),
                config.schedules(),
                config.endpoints(),
                config.shutdownGrace(),
                config.pollInterval(),
                config.wakeUps(),
                config.memory(),
                config.inboxMemory(),
                config.capture());
    }

    private RelayConfig withQueues(RelayConfig config) {
        if (config.queues().isEmpty()
                && config.schedules().isEmpty()
                && config.capture() == null
                && config.endpoints() == null) {
            throw new ConfigException(
                    String.valueOf(shared.config),
                    "queues: name at least one queue, with its destination; or else give endpoints, schedules or capture");
        }
        return config;
    }

    private static Object describe(RelayConfig config, String queue) {
        try {
            return config.destination(queue).orElseThrow();
        } catch (ConfigException secretMissing) {
            return String.join("", config.queue(queue).destinations().keySet());
        }
    }

    private void printRoutes(RelayConfig config) {
        var table = new Table("QUEUE", "DESTINATION", "ATTEMPTS", "OVER", "RATE", "TOPICS");
        for (String name : config.queues().keySet()) {
            RouteOptions options = config.options(name);
            RateLimit rate = options.rate();
            List<String> topics = config.topics(name);
            table.row(
                    name,
                    describe(config, name),
                    options.retry().attempts(),
                    options.retry().total(),
                    rate == null
                            ? null
                            : rate.attempts() + "/" + Durations.format(rate.period())
                                    + (rate.name() == null ? "" : " shared as " + rate.name()),
                    topics.isEmpty() ? null : String.join(", ", topics));
        }
        table.print(shared.terminal());
    }
}
