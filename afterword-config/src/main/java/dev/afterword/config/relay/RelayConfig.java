package dev.afterword.config.relay;

import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.RateLimit;
import dev.afterword.Relay;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.Subscription;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Archiver;
import dev.afterword.config.ConfigException;
import dev.afterword.config.ConfigPath;
import dev.afterword.destination.Destination;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * All settings of a relay. The methods throw {@link ConfigException} for a setting that is not valid.
 *
 * @param queues by name or by pattern, such as partner.*
 * @param defaults any queue setting, for all queues
 * @param rates rate limits by name, such as printnode: 10/s, which the queues that name one share
 * @param schedules by name; each stages a message at the ticks of a cron expression
 * @param endpoints also serves the webhook endpoints that customers register
 * @param schema the PostgreSQL schema of Afterword's tables; afterword by default
 * @param table a table of your own to relay instead of Afterword's
 * @param columns that table's names for columns, such as error-message: last_error
 * @param statuses that table's words for statuses, such as completed: sent
 * @param lease how long a dead relay's messages wait for another; 30s by default
 * @param retention how long sent messages stay for replay; 7d by default, and for ever in a table of your own
 * @param archive copies messages to a folder before they are pruned
 * @param shutdownGrace how long a stop waits for attempts in flight; 20s by default
 * @param pollInterval how often a sleeping relay looks for messages; 1s by default
 * @param wakeUps whether commits wake the relay; on by default
 * @param memory roughly the most bytes of messages that the relay holds; 32MiB by default
 * @param inboxMemory how long receivers remember ids, which limits a replay; 30d by default
 * @param http serves the dashboard, the metrics and the health checks
 * @param alerts posts to a webhook when lag or dead letters cross a limit
 * @param capture also takes in the rows of a table, from the WAL or by polling
 */
public record RelayConfig(
        @Nullable Map<String, QueueConfig> queues,
        @Nullable QueueConfig defaults,
        @Nullable Map<String, String> rates,
        @Nullable Map<String, ScheduleConfig> schedules,
        @Nullable EndpointsConfig endpoints,
        @Nullable String schema,
        @Nullable String table,
        @Nullable Map<String, String> columns,
        @Nullable Map<String, String> statuses,
        @Nullable Duration lease,
        @Nullable Duration retention,
        @Nullable ArchiveConfig archive,
        @Nullable Duration shutdownGrace,
        @Nullable Duration pollInterval,
        @Nullable Boolean wakeUps,
        @Nullable String memory,
        @Nullable Duration inboxMemory,
        @Nullable HttpConfig http,
        @Nullable AlertsConfig alerts,
        @Nullable CaptureConfig capture) {

    /** Every setting at its default, and no queue. */
    public static final RelayConfig EMPTY = Records.empty(RelayConfig.class);

    /** Reads a rate as the settings write it: {@code 10/s}, {@code 600/min} or {@code 5/10s}. */
    public static RateLimit parseRate(String text) {
        return Amounts.rate(text);
    }

    @Override
    public Map<String, QueueConfig> queues() {
        return queues == null ? Map.of() : Collections.unmodifiableMap(queues);
    }

    @Override
    public Map<String, String> rates() {
        return rates == null ? Map.of() : Collections.unmodifiableMap(rates);
    }

    @Override
    public Map<String, ScheduleConfig> schedules() {
        return schedules == null ? Map.of() : Collections.unmodifiableMap(schedules);
    }

    public @Nullable Archiver archiver() {
        return archive == null ? null : archive.archiver();
    }

    public Outbox.Builder outbox(DataSource source) {
        return ConfigPath.ROOT
                .startWith(Outbox.builder(source))
                .set("schema", schema, Outbox.Builder::schema)
                .set("table", table, Outbox.Builder::table)
                .set("columns", columns, Outbox.Builder::columns)
                .set("statuses", statuses, Outbox.Builder::statuses)
                .result();
    }

    /** A relay with these settings and no route yet; see {@link #routes}. */
    public Relay.Builder relay(Outbox outbox) {
        Relay.Builder builder = relayWithoutEndpoints(outbox);
        if (endpoints != null && !DestinationPlugins.types().containsKey("webhook")) {
            throw new ConfigException("endpoints", "add dev.afterword:afterword-webhook as a dependency");
        }
        return endpoints == null ? builder : ConfiguredEndpoints.servedBy(builder, this, outbox);
    }

    /** The part of {@link #relay} that needs no secret. */
    Relay.Builder relayWithoutEndpoints(Outbox outbox) {
        Relay.Builder builder = outbox.relay();
        schedules().forEach((name, schedule) -> builder.schedule(schedule.schedule(name)));
        return ConfigPath.ROOT
                .startWith(builder)
                .set("lease", lease, Relay.Builder::lease)
                .set("retention", retention, Relay.Builder::retention)
                .set("archive", archiver(), Relay.Builder::archiver)
                .set("shutdown-grace", shutdownGrace, Relay.Builder::shutdownGrace)
                .set("poll-interval", pollInterval, Relay.Builder::pollInterval)
                .set("wake-ups", wakeUps, Relay.Builder::wakeUps)
                .set("memory", memory, (relay, value) -> relay.memory(Amounts.bytes(value)))
                .result();
    }

    public Admin admin(Outbox outbox) {
        return ConfigPath.ROOT
                .startWith(outbox.admin())
                .set("inbox-memory", inboxMemory, Admin::withInboxMemory)
                .result();
    }

    /** A route for each queue that has a destination. */
    public List<Route> routes() {
        checkShared();
        return queues().keySet().stream()
                .flatMap(name -> destination(name).map(destination -> route(name, destination)).stream())
                .toList();
    }

    /** A route to this destination, with the options of this entry of {@code queues}. */
    public Route route(String name, Destination destination) {
        Route route = Route.to(pathOf(name).check(() -> OutboxQueue.raw(name)), destination);
        return route.with(options(name)).subscribedTo(topics(name).toArray(String[]::new));
    }

    /** The topics and patterns to which {@link #queue} subscribes; empty if there are none. */
    public List<String> topics(String name) {
        List<String> topics = Objects.requireNonNullElse(queue(name).topics(), List.of());
        topics.forEach(topic -> pathOf(name).at("topics").check(() -> Subscription.of(name, topic)));
        return topics;
    }

    /** The entry of {@code queues} with this name, if there is one, over the defaults. */
    public QueueConfig queue(String name) {
        return queues().getOrDefault(name, QueueConfig.EMPTY)
                .over(Objects.requireNonNullElse(defaults, QueueConfig.EMPTY));
    }

    /** The options of {@link #queue}, for a route of your own. */
    public RouteOptions options(String name) {
        return queue(name).options(pathOf(name), rates());
    }

    /** The destination of {@link #queue}, if it has one. */
    public Optional<Destination> destination(String name) {
        return queue(name).destination(pathOf(name));
    }

    /** Opens each queue's destination; close the result. */
    public Senders openSenders() {
        return new Senders(this);
    }

    /** Checked first, so that a fault in these is not blamed on a queue that uses them. */
    void checkShared() {
        rates().forEach((shared, rate) -> ConfigPath.ROOT
                .at("rates")
                .required(shared, rate, text -> Amounts.rate(text).sharedAs(shared)));
        if (defaults != null) {
            defaults.options(ConfigPath.ROOT.at("defaults"), rates());
        }
    }

    static ConfigPath pathOf(String queue) {
        return ConfigPath.ROOT.at("queues").at(queue);
    }
}
