package dev.afterword.bullmq;

import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.destination.Destination;
import dev.afterword.destination.DestinationConfig;
import dev.afterword.destination.DestinationPlugin;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The {@code bullmq} settings of a queue in YAML or Spring properties. They describe a {@link BullMq}.
 *
 * @param url redis://, rediss:// or redis-sentinel://
 * @param queue the BullMQ queue; by default the message's queue
 * @param jobName by default the message's topic, or else its queue
 * @param prefix how keys begin; bull by default
 * @param attempts how often workers try a job; 10 by default
 * @param backoff the wait after a job's first failure, which then doubles; 5s by default
 * @param fixedBackoff the same wait after every failure, in place of backoff
 * @param keepCompleted how long a completed job stays, and so how long a duplicate is recognised; 7d by default
 * @param keepFailed how long a failed job stays; by default until it is replayed or removed
 * @param prioritized whether a message's priority also orders its job; off by default
 * @param timeout how long a connection or a reply may take; 10s by default
 * @param caFile the certificates to trust in place of the JVM's, as PEM
 * @param sentinelPassword that of the sentinels; the one in the URL is the master's
 */
public record BullMqConfig(
        @Nullable Secret url,
        @Nullable String queue,
        @Nullable String jobName,
        @Nullable String prefix,
        @Nullable Integer attempts,
        @Nullable Duration backoff,
        @Nullable Duration fixedBackoff,
        @Nullable Duration keepCompleted,
        @Nullable Duration keepFailed,
        @Nullable Boolean prioritized,
        @Nullable Duration timeout,
        @Nullable Path caFile,
        @Nullable Secret sentinelPassword)
        implements DestinationConfig {
    @Override
    public Destination create(ConfigPath path) {
        if (backoff != null && fixedBackoff != null) {
            throw path.problem("give backoff or fixed-backoff, not both; the defaults count too");
        }
        return path.startWith(path.required("url", url, value -> BullMq.at(value.reveal())))
                .set("queue", queue, BullMq::queue)
                .set("job-name", jobName, BullMq::jobName)
                .set("prefix", prefix, BullMq::prefix)
                .set("attempts", attempts, BullMq::attempts)
                .set("backoff", backoff, BullMq::exponentialBackoff)
                .set("fixed-backoff", fixedBackoff, BullMq::fixedBackoff)
                .set("keep-completed", keepCompleted, BullMq::keepCompleted)
                .set("keep-failed", keepFailed, BullMq::keepFailed)
                .set("prioritized", prioritized, BullMq::prioritized)
                .set("timeout", timeout, BullMq::timeout)
                .set("ca-file", caFile, BullMq::trusting)
                .set(
                        "sentinel-password",
                        sentinelPassword,
                        (bullMq, password) -> bullMq.sentinelPassword(password.reveal()))
                .result();
    }

    /** Offers these settings as {@code bullmq}. */
    public static final class Plugin implements DestinationPlugin {
        @Override
        public String name() {
            return "bullmq";
        }

        @Override
        public Class<BullMqConfig> configType() {
            return BullMqConfig.class;
        }
    }
}
