package dev.afterword.config.relay;

import dev.afterword.Outbox;
import dev.afterword.Relay;
import dev.afterword.admin.Admin;
import dev.afterword.config.ConfigException;
import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.postgresql.ds.PGSimpleDataSource;
import org.snakeyaml.engine.v2.nodes.Node;

/**
 * A relay's YAML or JSON file, read and checked. It needs snakeyaml-engine, commons-text and afterword-dashboard.
 *
 * @param sources the file itself and the secret and certificate files that it names, for those who watch for changes
 * @param unchecked an error for each part that could not be checked to the end, because one of its secrets is missing
 */
public record ConfigFile(RelayConfig config, Set<Path> sources, List<String> unchecked) {

    /**
     * Reads the file, with <code>${NAME}</code> taken from the given environment. It connects to nothing.
     *
     * @throws ConfigException with the file, line and column of the first problem
     */
    public static ConfigFile read(Path file, Map<String, String> environment) {
        return read(file, environment, true);
    }

    /** As {@link #read}, but a secret whose variable or file is missing is an error only where it is used. */
    public static ConfigFile readWithoutSecrets(Path file, Map<String, String> environment) {
        return read(file, environment, false);
    }

    private static ConfigFile read(Path file, Map<String, String> environment, boolean needsSecrets) {
        Node root = Yaml.compose(file, ConfigPath.ROOT.check(() -> TextFiles.read(file)))
                .orElseThrow(() -> new ConfigException(file.toString(), "the file is empty; it needs queues"));
        var placeholders = new Placeholders(environment, file);
        var binder = new Binder(placeholders, needsSecrets);
        try {
            RelayConfig config = binder.section(root, RelayConfig.class, ConfigPath.ROOT);
            List<String> unchecked = check(config);
            var sources = new HashSet<>(placeholders.filesRead());
            sources.add(file);
            config.queues()
                    .keySet()
                    .forEach(name -> sources.addAll(config.queue(name).files()));
            return new ConfigFile(config, Set.copyOf(sources), unchecked);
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

    /** Builds every part without starting it, so that its builder checks the values. Returns {@link #unchecked}. */
    private static List<String> check(RelayConfig config) {
        var unchecked = new ArrayList<String>();
        Outbox outbox = config.outbox(new PGSimpleDataSource()).build();
        Relay.Builder relay = config.relayWithoutEndpoints(outbox);
        if (config.endpoints() != null) {
            unlessSecretMissing(unchecked, () -> config.relay(outbox));
        }
        Admin admin = config.admin(outbox);
        CaptureConfig capture = config.capture();
        if (capture != null) {
            CaptureConfig.PATH.check(() -> relay.capture(capture.from(() -> "jdbc:postgresql:")));
        }
        AlertsConfig alerts = config.alerts();
        if (alerts != null) {
            unlessSecretMissing(unchecked, () -> Monitoring.alerts(alerts, admin));
        }
        HttpConfig http = config.http();
        if (http != null) {
            unlessSecretMissing(unchecked, () -> Monitoring.dashboard(http, admin));
        }
        config.checkShared();
        for (String name : config.queues().keySet()) {
            unlessSecretMissing(unchecked, () -> config.destination(name));
            config.route(name, () -> batch -> {});
            if (config.queue(name).destinations().isEmpty()) {
                throw RelayConfig.pathOf(name)
                        .problem("name a destination, one of "
                                + String.join(", ", DestinationPlugins.types().keySet()));
            }
        }
        return List.copyOf(unchecked);
    }

    /** Runs a check. If it stops at a missing secret, that is added to the list and is no error. */
    public static void unlessSecretMissing(List<String> unchecked, Runnable check) {
        try {
            check.run();
        } catch (ConfigException e) {
            if (!e.secretMissing()) {
                throw e;
            }
            unchecked.add(String.valueOf(e.getMessage()));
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
