package dev.afterword.config.internal;

import dev.afterword.Outbox;
import dev.afterword.Relay;
import dev.afterword.admin.Admin;
import dev.afterword.config.ConfigException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.postgresql.ds.PGSimpleDataSource;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * A relay's YAML or JSON file, read and checked. It needs snakeyaml-engine and commons-text on the class path.
 *
 * @param sources the file itself and the secret files that it names, for those who watch for changes
 */
public record ConfigFile(RelayConfig config, Set<Path> sources) {

    /**
     * Reads the file, with <code>${NAME}</code> taken from the given environment. It connects to nothing.
     *
     * @throws ConfigException with the file, line and column of the first problem
     */
    public static ConfigFile read(Path file, Map<String, String> environment) {
        Node root = Yaml.compose(file, Place.TOP.check(() -> TextFiles.read(file)))
                .orElseThrow(() -> new ConfigException(file.toString(), "the file is empty; it needs queues"));
        var placeholders = new Placeholders(environment, file);
        var binder = new Binder(placeholders);
        try {
            RelayConfig config = binder.section(root, RelayConfig.class, Place.TOP);
            check(config);
            var sources = new HashSet<>(placeholders.filesRead());
            sources.add(file);
            return new ConfigFile(config, Set.copyOf(sources));
        } catch (ConfigException e) {
            throw new ConfigException(
                    Yaml.where(file, nearest(e.setting(), binder.nodes(), root).getStartMark()),
                    String.valueOf(e.getMessage()));
        }
    }

    /** The text of a file that holds one secret, without the space and line end around it. */
    public static Secret readSecret(Path file) {
        String value = TextFiles.read(file).strip();
        if (value.isEmpty()) {
            throw new IllegalArgumentException(file + " is empty");
        }
        return Secret.of(value);
    }

    private static void check(RelayConfig config) {
        Outbox outbox = config.outbox(new PGSimpleDataSource()).build();
        Relay.Builder relay = config.relay(outbox);
        Admin admin = config.admin(outbox);
        CaptureConfig capture = config.capture();
        if (capture != null) {
            CaptureConfig.PLACE.check(() -> relay.capture(capture.from("jdbc:postgresql:")));
        }
        AlertsConfig alerts = config.alerts();
        if (alerts != null) {
            Place.TOP.at("alerts").needing("afterword-dashboard", () -> Monitoring.alerts(alerts, admin));
        }
        HttpConfig http = config.http();
        if (http != null) {
            Place.TOP.at("http").needing("afterword-dashboard", () -> Monitoring.dashboard(http, admin));
        }
        config.routes();
        for (String name : config.queues().keySet()) {
            if (config.destination(name).isEmpty()) {
                throw RelayConfig.placeOf(name).problem("name a destination: webhook, bullmq, kafka or rabbitmq");
            }
        }
    }

    // A setting that is missing or inherited has no node of its own.
    private static Node nearest(String setting, Map<String, Node> nodes, Node root) {
        String path = setting;
        while (!nodes.containsKey(path) && path.contains(".")) {
            path = path.substring(0, path.lastIndexOf('.'));
        }
        return nodes.getOrDefault(path, root);
    }
}
