package dev.afterword.webhook;

import static java.util.Objects.requireNonNull;

import dev.afterword.OutboxQueue;
import dev.afterword.RateLimit;
import dev.afterword.Relay;
import dev.afterword.Route;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.support.BackgroundLoop;
import dev.afterword.support.BackgroundTask;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Serves the endpoints in one relay. One pattern route delivers for all of them, and only an endpoint with a rate gets
 * a route of its own. Beside that it follows changes, writes the delivery log, and does what a removal or a recovery
 * could not do inside its caller's transaction.
 */
final class EndpointService implements BackgroundTask {
    private static final String OPERATOR = "endpoints";
    private static final Duration FOLLOW_EVERY = Duration.ofMillis(500);
    private static final Duration LOG_EVERY = Duration.ofMillis(200);
    private static final Duration STUCK_AFTER = Duration.ofSeconds(10);

    private static final String REMOVALS = """
            select name, removed_at from afterword.endpoint_removal where not withdrawn or name = any (?::text[])
            """;
    private static final String WITHDRAWN = """
            update afterword.endpoint_removal set withdrawn = true where name = ? and removed_at = ?
            """;
    private static final String REPLAYS = """
            select name, replay_since from afterword.endpoint where replay_since is not null
            """;
    private static final String REPLAYED = """
            update afterword.endpoint set replay_since = null where name = ? and replay_since = ?
            """;
    private static final String FORGET_REMOVALS = """
            delete from afterword.endpoint_removal where withdrawn and removed_at < now() - interval '30 days'
            """;
    private static final String RENEW = "update afterword.endpoint set encrypted = ? where name = ? and encrypted = ?";

    private final EndpointSettings settings;
    private final Supplier<Relay> relay;
    private final EndpointLog log;
    private final Admin admin;
    private final BackgroundLoop following =
            new BackgroundLoop("following endpoints", this::follow).stuckAfter(STUCK_AFTER);
    private final List<BackgroundLoop> loops;
    private final Map<String, RateLimit> rated = new HashMap<>();
    private @Nullable EndpointSender sender;
    private List<String> withdrawnLastTime = List.of();

    EndpointService(EndpointSettings settings, Supplier<Relay> relay) {
        this.settings = settings;
        this.relay = relay;
        log = new EndpointLog(settings);
        admin = settings.outbox().admin().as(OPERATOR);
        loops = List.of(
                following,
                BackgroundLoop.every("logging endpoints", LOG_EVERY, log::flush).stuckAfter(STUCK_AFTER),
                // Replacing a route waits for its attempts, so that must not hold up the following.
                BackgroundLoop.every("limiting endpoints", LOG_EVERY, this::applyRates),
                BackgroundLoop.every(
                        "withdrawing and recovering for endpoints", Duration.ofSeconds(1), this::finishChanges),
                new BackgroundLoop("pruning the delivery log", this::prune));
    }

    @Override
    public void start() {
        renewEncryption();
        var opened = new EndpointSender(settings, log, following::wake);
        sender = opened;
        relay.get()
                .add(Route.to(OutboxQueue.raw(Status.ENDPOINTS), () -> opened).with(settings.options()));
        opened.refresh();
        applyRates();
        loops.forEach(BackgroundLoop::start);
    }

    @Override
    public void catchUp() {
        finishChanges();
        start();
    }

    /** Only at the start, or two relays with their keys in different orders would undo each other's work for ever. */
    private void renewEncryption() {
        if (settings.keys().hasOlderKeys()) {
            for (StoredEndpoint row : settings.sql().query(StoredEndpoint.SELECT + "true", StoredEndpoint::read)) {
                settings.keys()
                        .renew(StoredEndpoint.owner(row.name(), row.tenant()), row.encrypted())
                        .ifPresent(renewed -> settings.sql().update(RENEW, renewed, row.name(), row.encrypted()));
            }
        }
    }

    private Duration follow() {
        requireNonNull(sender).refresh();
        return FOLLOW_EVERY;
    }

    private void applyRates() {
        EndpointSender shared = requireNonNull(sender);
        Map<String, RateLimit> wanted = shared.rates();
        wanted.forEach((queue, rate) -> {
            if (!rate.equals(rated.get(queue))) {
                relay.get()
                        .add(Route.to(OutboxQueue.raw(queue), () -> new Borrowed(shared))
                                .with(settings.options().withRate(rate)));
                rated.put(queue, rate);
            }
        });
        for (String queue : List.copyOf(rated.keySet())) {
            if (!wanted.containsKey(queue)) {
                relay.get().remove(queue);
                rated.remove(queue);
            }
        }
    }

    private void finishChanges() {
        // A message that came up is cancelled a round later, when the relay has certainly let go of it.
        withdraw(settings, withdrawnLastTime);
        withdrawnLastTime = sender == null ? List.of() : sender.takeWithdrawn();
        for (var replay : settings.sql().query(REPLAYS, EndpointService::nameAndTime)) {
            admin.replay(
                    Selection.deadLetters()
                            .inQueue(Endpoint.QUEUE_PREFIX + replay.getKey())
                            .between(replay.getValue(), null),
                    Replay.DEFAULT.beyondInboxMemory(true));
            settings.sql().update(REPLAYED, replay.getKey(), replay.getValue());
        }
    }

    /** Empties the queues of newly removed endpoints, and of these removed ones again, up to the time of the removal. */
    static void withdraw(EndpointSettings settings, List<String> again) {
        Admin admin = settings.outbox().admin().as(OPERATOR);
        for (var removal :
                settings.sql().query(REMOVALS, EndpointService::nameAndTime, (Object) again.toArray(String[]::new))) {
            String queue = Endpoint.QUEUE_PREFIX + removal.getKey();
            admin.discard(Selection.deadLetters().inQueue(queue).between(null, removal.getValue()));
            admin.cancel(Selection.waitingMessages().inQueue(queue).between(null, removal.getValue()));
            settings.sql().update(WITHDRAWN, removal.getKey(), removal.getValue());
        }
    }

    private static Map.Entry<String, Instant> nameAndTime(ResultSet row) throws SQLException {
        return Map.entry(
                row.getString(1), row.getObject(2, OffsetDateTime.class).toInstant());
    }

    private Duration prune() {
        settings.sql().update(FORGET_REMOVALS);
        return log.prune() ? Duration.ofMillis(100) : Duration.ofMinutes(1);
    }

    @Override
    public @Nullable Problem problem() {
        return loops.stream()
                .flatMap(loop -> Stream.ofNullable(loop.problem()))
                .findFirst()
                .orElse(null);
    }

    /** The relay closes the sender later, after the last attempts, and that writes the last lines of the log. */
    @Override
    public void close() {
        loops.forEach(BackgroundLoop::close);
    }

    /** The shared sender for a second route, which must not close it. */
    private record Borrowed(EndpointSender shared) implements Sender {
        @Override
        public void send(List<Delivery> batch) {
            shared.send(batch);
        }

        @Override
        public Capacity capacity() {
            return shared.capacity();
        }
    }
}
