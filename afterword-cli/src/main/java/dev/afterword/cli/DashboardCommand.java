package dev.afterword.cli;

import dev.afterword.config.Secret;
import dev.afterword.config.relay.HttpConfig;
import dev.afterword.config.relay.RelayConfig;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "dashboard",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Serve the dashboard and the metrics, and raise the alerts of --config, with no relay.")
final class DashboardCommand implements Callable<Integer> {
    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "Default: that in --config, or 8080. 0 takes any free port.")
    @Nullable
    Integer port;

    @Option(
            names = "--host",
            paramLabel = "HOST",
            description = "The address to listen on. Default: that in --config, or loopback.")
    @Nullable
    String host;

    private final SharedOptions shared;

    DashboardCommand(SharedOptions shared) {
        this.shared = shared;
    }

    @Override
    public Integer call() throws InterruptedException {
        RelayConfig config = shared.settings();
        var stop = new CountDownLatch(1);
        Signals.onStop(stop::countDown);
        try (var pool = Connections.forService(shared.database());
                var senders = config.openSenders();
                var monitors = new Monitors(
                        config,
                        shared.outbox(config, pool),
                        config.admin(shared.outbox(config, pool)).withSenders(senders::all),
                        shared.terminal())) {
            monitors.use(http(config.http()), config.alerts());
            try (var watch = shared.config == null ? null : new ConfigWatch(shared.config, shared.environment())) {
                if (watch != null) {
                    watch.catchHangUps();
                    watch.start(next -> monitors.use(http(next.http()), next.alerts()));
                }
                stop.await();
            }
        }
        return Main.FINE;
    }

    private HttpConfig http(@Nullable HttpConfig given) {
        HttpConfig file = Objects.requireNonNullElse(given, new HttpConfig(null, null, null, null, null));
        String token = shared.environment().get("AFTERWORD_TOKEN");
        return new HttpConfig(
                port != null ? port : file.port(),
                host != null ? host : file.host(),
                token != null ? Secret.of(token) : file.token(),
                true,
                file.basePath());
    }
}
