package dev.afterword.cli;

import dev.afterword.config.relay.ConfigFile;
import dev.afterword.config.relay.RelayConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the settings again on SIGHUP, and when the file or one of its secret or certificate files changes. */
final class ConfigWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigWatch.class);
    private static final Duration CHECK_EVERY = Duration.ofSeconds(1);

    private final Path file;
    private final Map<String, String> environment;
    private final Semaphore hangUps = new Semaphore(0);
    private final RelayConfig first;
    private Set<Path> sources;
    private List<String> certificatesInUse;
    private Map<Path, String> loaded;
    private volatile @Nullable String refusal;
    private volatile boolean closed;

    ConfigWatch(Path file, Map<String, String> environment) {
        this.file = file;
        this.environment = environment;
        ConfigFile read = ConfigFile.read(file, environment);
        first = read.config();
        sources = read.sources();
        certificatesInUse = certificateStamps(first);
        // Nothing counts as loaded, so the first check also finds what changed while the file was being read.
        loaded = Map.of();
    }

    RelayConfig first() {
        return first;
    }

    /** Whether the settings that were last read are refused, so that the relay runs on older ones. */
    boolean isRefused() {
        return refusal != null;
    }

    /** From now on a SIGHUP ends nothing, and is acted on once the watch has started. */
    void catchHangUps() {
        Signals.on("HUP", hangUps::release);
    }

    /** Hands on each new set of settings, on a thread of its own. If that throws, the old ones count as in use. */
    void start(Consumer<RelayConfig> apply) {
        // A pipe can be read only once.
        if (Files.isRegularFile(file)) {
            var thread = new Thread(() -> watch(apply), "afterword-reload");
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public void close() {
        closed = true;
    }

    private void watch(Consumer<RelayConfig> apply) {
        RelayConfig current = first;
        Map<Path, String> before = stamps();
        try {
            while (true) {
                boolean asked = hangUps.tryAcquire(CHECK_EVERY.toMillis(), TimeUnit.MILLISECONDS);
                if (closed) {
                    return;
                }
                Map<Path, String> now = stamps();
                // A file that is still being written can be valid and wrong, so it must be unchanged since the last
                // check.
                if (asked || (now.equals(before) && !now.equals(loaded))) {
                    current = reload(current, apply, asked, now);
                }
                before = now;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private RelayConfig reload(
            RelayConfig current, Consumer<RelayConfig> apply, boolean asked, Map<Path, String> stamps) {
        try {
            ConfigFile read = ConfigFile.read(file, environment);
            sources = read.sources();
            List<String> certificates = certificateStamps(read.config());
            if (asked || refusal != null || !read.config().equals(current) || !certificates.equals(certificatesInUse)) {
                apply.accept(read.config());
            }
            certificatesInUse = certificates;
            loaded = stamps;
            refusal = null;
            return read.config();
        } catch (RuntimeException e) {
            if (!closed && (asked || !Objects.equals(refusal, e.getMessage()))) {
                LOG.error("The new settings are refused, and the old ones stay: {}", e.getMessage());
            }
            // The cause may be a file or a server that is not watched, so the reload is tried again each second.
            // The exception is a part that had to be stopped for the try, as that would interrupt it each time.
            loaded = e instanceof Restartable.WentBack ? stamps : Map.of();
            refusal = String.valueOf(e.getMessage());
            return current;
        }
    }

    /** A text for each file of this queue's destination, which changes when the file does. */
    static List<String> stampsOf(RelayConfig config, String queue) {
        return config.queue(queue).files().stream().map(ConfigWatch::stamp).toList();
    }

    private static List<String> certificateStamps(RelayConfig config) {
        return config.queues().keySet().stream()
                .flatMap(queue -> stampsOf(config, queue).stream())
                .toList();
    }

    private Map<Path, String> stamps() {
        return sources.stream().collect(Collectors.toMap(source -> source, ConfigWatch::stamp));
    }

    // It follows symbolic links, because Kubernetes replaces a mounted secret by changing one.
    private static String stamp(Path source) {
        try {
            var attributes = Files.readAttributes(source, BasicFileAttributes.class);
            return attributes.lastModifiedTime() + " " + attributes.size() + " " + attributes.fileKey();
        } catch (IOException e) {
            return "unreadable";
        }
    }
}
