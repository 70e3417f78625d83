package dev.afterword.webhook;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.RateLimit;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The one sender of all endpoints. It keeps a copy of their rows, and passes each batch to an ordinary webhook sender
 * that it opens for that endpoint when it is first needed.
 */
final class EndpointSender implements Sender {
    private static final Capacity CAPACITY = new Capacity(32, 32, Capacity.NEVER_BLOCKS, Duration.ofSeconds(15));

    /** A withdrawn message waits this long, which leaves time to cancel it. */
    private static final Duration UNTIL_CANCELLED = Duration.ofMinutes(1);

    private static final String DIGEST = "select count(*) || ' ' || coalesce(sum(revision), 0) from afterword.endpoint";
    private static final String REVISIONS = "select name, revision from afterword.endpoint";

    private final EndpointSettings settings;
    private final EndpointLog log;
    private final Runnable askForRefresh;
    private final Map<String, Known> byQueue = new ConcurrentHashMap<>();
    private final Queue<List<Delivery>> undecided = new ConcurrentLinkedQueue<>();
    private final Set<String> metWithdrawn = ConcurrentHashMap.newKeySet();

    /** Keeps the HTTP client open, so that replacing an endpoint's sender never cuts off a request. */
    private final Sender clientHolder;

    private String digest = "";

    EndpointSender(EndpointSettings settings, EndpointLog log, Runnable askForRefresh) {
        this.settings = settings;
        this.log = log;
        this.askForRefresh = askForRefresh;
        clientHolder = settings.connection()
                .apply(Webhook.to("https://endpoint.invalid"))
                .restrictedBy(settings.policy())
                .open();
    }

    @Override
    public Capacity capacity() {
        return CAPACITY;
    }

    @Override
    public void send(List<Delivery> batch) {
        Known known = byQueue.get(batch.get(0).message().queue());
        if (known != null && batch.stream().allMatch(known::owns)) {
            known.send(batch);
        } else {
            // The endpoint may be newer than this relay's copy. Only a read that begins after now can tell.
            undecided.add(batch);
            askForRefresh.run();
        }
    }

    /** Reads what has changed, and then deals with the batches that waited for that. One thread calls it. */
    void refresh() {
        int waiting = undecided.size();
        String now = settings.sql().query(DIGEST, row -> row.getString(1)).get(0);
        if (!now.equals(digest)) {
            readChanges();
            digest = now;
        }
        for (int i = 0; i < waiting; i++) {
            undecided.remove().forEach(this::decide);
        }
    }

    private void readChanges() {
        var removed = new HashSet<>(byQueue.keySet());
        var changed = new ArrayList<String>();
        for (var row : settings.sql().query(REVISIONS, row -> Map.entry(row.getString(1), row.getInt(2)))) {
            String queue = Endpoint.QUEUE_PREFIX + row.getKey();
            removed.remove(queue);
            Known known = byQueue.get(queue);
            if (known == null || known.row.revision() != row.getValue()) {
                changed.add(row.getKey());
            }
        }
        removed.forEach(queue -> Optional.ofNullable(byQueue.remove(queue)).ifPresent(Known::close));
        for (StoredEndpoint row : settings.sql()
                .query(StoredEndpoint.SELECT + "name = any (?::text[])", StoredEndpoint::read, (Object)
                        changed.toArray(String[]::new))) {
            Optional.ofNullable(byQueue.put(row.queue(), new Known(row))).ifPresent(Known::close);
        }
    }

    private void decide(Delivery delivery) {
        Message<byte[]> message = delivery.message();
        Known known = byQueue.get(message.queue());
        if (known == null || message.stagedAt().isBefore(known.row.withdrawnBefore())) {
            delivery.complete(Outcome.retryAfter(UNTIL_CANCELLED, "Its endpoint does not exist, or was removed"));
            metWithdrawn.add(message.queue().substring(Endpoint.QUEUE_PREFIX.length()));
        } else if (known.owns(delivery)) {
            known.send(List.of(delivery));
        } else {
            delivery.complete(Outcome.rejected("The message does not name the endpoint's tenant"));
        }
    }

    /** The names of the removed endpoints whose messages have come up since the last call. */
    List<String> takeWithdrawn() {
        return List.copyOf(metWithdrawn).stream().filter(metWithdrawn::remove).toList();
    }

    /** The rate of each queue whose endpoint has one. */
    Map<String, RateLimit> rates() {
        var rates = new HashMap<String, RateLimit>();
        byQueue.forEach((queue, known) -> {
            if (known.row.rate() != null) {
                rates.put(queue, known.row.rate());
            }
        });
        return rates;
    }

    @Override
    public void close() {
        byQueue.values().forEach(Known::close);
        clientHolder.close();
        log.flush();
    }

    /** One revision of an endpoint. */
    private final class Known {
        private final StoredEndpoint row;
        private @Nullable Sender sender;
        private Instant reopenAt = Instant.MIN;
        private boolean closed;

        Known(StoredEndpoint row) {
            this.row = row;
        }

        boolean owns(Delivery delivery) {
            Message<byte[]> message = delivery.message();
            return row.tenant().equals(message.tenant()) && !message.stagedAt().isBefore(row.withdrawnBefore());
        }

        void send(List<Delivery> batch) {
            try {
                sender().send(batch.stream()
                        .<Delivery>map(delivery -> new ObservedDelivery(
                                delivery,
                                settings.forwarded(delivery.message()),
                                attempt -> log.add(row.tenant(), attempt)))
                        .toList());
            } catch (AfterwordException keyMissing) {
                batch.forEach(
                        delivery -> delivery.complete(Outcome.unreachable(String.valueOf(keyMissing.getMessage()))));
            } catch (Exception e) {
                batch.forEach(delivery -> delivery.complete(Outcome.of(e)));
            }
        }

        private synchronized Sender sender() {
            if (sender == null || Instant.now().isAfter(reopenAt)) {
                EndpointSecrets secrets = row.secrets(settings.keys());
                boolean twice = secrets.signsTwice();
                Optional.ofNullable(sender).ifPresent(Sender::close);
                sender = settings.webhook(secrets, twice).open();
                reopenAt = twice ? secrets.previousUntil() : Instant.MAX;
                // A send may race with a change. The request still goes out, as the client stays open.
                if (closed) {
                    sender.close();
                }
            }
            return sender;
        }

        synchronized void close() {
            closed = true;
            Optional.ofNullable(sender).ifPresent(Sender::close);
        }
    }
}
