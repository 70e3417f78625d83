package dev.afterword.internal.store;

import dev.afterword.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.LongSupplier;

/**
 * A store that keeps its messages in a list, on a clock of the test's choosing. It passes the same contract as the
 * real stores, so that a simulation over it says something about them. One thread at a time may use it.
 */
public final class InMemoryStore {
    private static final int KEY_PARTITIONS = 2;

    private final LongSupplier clock;
    private final int batchSize;
    private final Map<UUID, Row> rows = new LinkedHashMap<>();
    private final Map<String, List<Row>> unfinished = new TreeMap<>();
    private long claimsMade;

    /** No claim has more than {@code batchSize} messages. */
    public InMemoryStore(LongSupplier clock, int batchSize) {
        this.clock = clock;
        this.batchSize = batchSize;
    }

    /** A message's status, in the words of the real stores. */
    public enum Status {
        PENDING,
        PROCESSING,
        COMPLETED,
        FAILED
    }

    /** One message and its state. */
    public static final class Row {
        public Status status = Status.PENDING;
        public int attempts;
        public String error;
        public Integer statusCode;

        private Message<byte[]> message;
        private long position;
        /** When it is due or, while it is leased, when the lease runs out. */
        private long readyAt;

        private long dueAt;
        private int expiries;
        private UUID claim;
        private boolean parked;

        /** Messages of one lane go in order, under one lease at a time. Null if it has no key. */
        private String lane() {
            String key = message.key();
            return key == null ? null : parked ? "key " + key : "partition " + (key.hashCode() & (KEY_PARTITIONS - 1));
        }
    }

    public UUID stage(String queue, String key, int priority, byte[] payload) {
        var row = new Row();
        row.position = rows.size();
        row.dueAt = clock.getAsLong();
        row.readyAt = row.dueAt;
        var id = new UUID(0, row.position);
        row.message = new Message<>(id, queue, key, priority, payload, Message.JSON, Map.of(), at(row.dueAt), 1, false);
        rows.put(id, row);
        unfinished.computeIfAbsent(queue, name -> new ArrayList<>()).add(row);
        return id;
    }

    public Row row(UUID id) {
        return rows.get(id);
    }

    public long count(Status status) {
        return rows.values().stream().filter(row -> row.status == status).count();
    }

    public Claims claims(Duration lease) {
        return new Access(lease.toNanos());
    }

    private static Instant at(long nanos) {
        return Instant.EPOCH.plusNanos(nanos);
    }

    private void fail(Row row, Duration backoff, Integer statusCode, String error, boolean skipsDead) {
        row.attempts++;
        row.expiries = 0;
        row.statusCode = statusCode;
        row.error = error;
        row.parked = true;
        release(row, backoff == null ? Long.MAX_VALUE : clock.getAsLong() + backoff.toNanos());
        if (backoff == null) {
            row.status = Status.FAILED;
            if (skipsDead || row.message.key() == null) {
                unfinished.get(row.message.queue()).remove(row);
            }
        }
    }

    private static void release(Row row, long readyAt) {
        row.status = Status.PENDING;
        row.claim = null;
        row.readyAt = readyAt;
    }

    /** Takes back expired leases, moves the messages of parked keys to their lanes, and returns what may be claimed. */
    private List<List<Row>> batches(ClaimRequest.Want want, long now) {
        List<Row> ofQueue = unfinished.getOrDefault(want.queue(), List.of());
        for (Row row : List.copyOf(ofQueue)) {
            if (row.claim != null && row.readyAt <= now) {
                release(row, row.dueAt);
                if (++row.expiries >= PoisonRule.DEAD_AFTER) {
                    fail(row, null, null, PoisonRule.ERROR, want.options().skipDeadLetters());
                }
            }
        }
        var parkedKeys = new HashSet<String>();
        var lanes = new LinkedHashMap<Object, List<Row>>();
        for (Row row : ofQueue) {
            row.parked |= row.claim == null && parkedKeys.contains(row.message.key());
            if (row.parked) {
                parkedKeys.add(row.message.key());
            }
            // Messages without a key share a batch only if they are alike in all that decides their turn.
            String lane = row.lane();
            Object group = lane != null
                    ? lane
                    : List.of(
                            row.message.priority(),
                            row.readyAt > now ? row : 0,
                            row.expiries,
                            row.readyAt != row.dueAt);
            lanes.computeIfAbsent(group, same -> new ArrayList<>()).add(row);
        }
        var batches = new ArrayList<>(lanes.values());
        batches.sort(Comparator.<List<Row>>comparingInt(
                        batch -> -batch.get(0).message.priority())
                .thenComparingLong(batch -> batch.get(0).readyAt));
        return batches;
    }

    private final class Access implements Claims {
        private final long lease;
        private int seen;
        private int messagesLeft;
        private long bytesLeft;
        private boolean takesCandidates;

        Access(long lease) {
            this.lease = lease;
        }

        @Override
        public ClaimResult claim(ClaimRequest request) {
            long now = clock.getAsLong();
            var claims = new ArrayList<Claim>();
            var nextDue = new HashMap<String, Duration>();
            messagesLeft = request.messages();
            bytesLeft = request.bytes();
            takesCandidates = request.poisonCandidates();
            for (ClaimRequest.Want want : request.wants()) {
                List<List<Row>> batches = batches(want, now);
                batches.stream()
                        .mapToLong(batch -> Math.max(0, batch.get(0).readyAt - now))
                        .filter(wait -> wait <= request.lookAhead().toNanos())
                        .min()
                        .ifPresent(wait -> nextDue.put(want.queue(), Duration.ofNanos(wait)));
                claimFrom(batches, want, now, claims);
            }
            int arrivals = rows.size() - seen;
            seen = rows.size();
            return new ClaimResult(claims, Set.of(), nextDue, arrivals, false);
        }

        private void claimFrom(List<List<Row>> batches, ClaimRequest.Want want, long now, List<Claim> claims) {
            int messagesAfter = Math.max(0, messagesLeft - want.messages());
            long bytesAfter = Math.max(0, bytesLeft - want.bytes());
            for (List<Row> batch : batches) {
                Row head = batch.get(0);
                boolean candidate = head.expiries >= PoisonRule.CANDIDATE_AFTER;
                int most =
                        candidate && !takesCandidates ? 0 : Math.min(batchSize, PoisonRule.mostPerClaim(head.expiries));
                var id = new UUID(1, claimsMade++);
                var items = new ArrayList<Claim.Item>();
                for (Row row : batch) {
                    boolean fits = items.size() < most && messagesLeft > messagesAfter && bytesLeft > bytesAfter;
                    if (!fits || row.readyAt > now || row.expiries != head.expiries) {
                        break;
                    }
                    items.add(lease(row, id, now));
                }
                if (!items.isEmpty()) {
                    var lane =
                            head.lane() == null ? Claim.Lane.NONE : head.parked ? Claim.Lane.KEY : Claim.Lane.PARTITION;
                    claims.add(new Claim(id, id, want.queue(), lane, candidate, at(head.dueAt), at(now), items));
                    takesCandidates &= !candidate;
                }
            }
        }

        private Claim.Item lease(Row row, UUID claim, long now) {
            Message<byte[]> m = row.message;
            row.status = Status.PROCESSING;
            row.claim = claim;
            row.readyAt = now + lease;
            messagesLeft--;
            bytesLeft -= m.payload().length;
            return new Claim.Item(
                    row.position,
                    new Message<>(
                            m.id(),
                            m.queue(),
                            m.key(),
                            m.priority(),
                            m.payload(),
                            m.contentType(),
                            m.headers(),
                            m.stagedAt(),
                            row.attempts + 1,
                            false));
        }

        @Override
        public Set<UUID> settle(List<Settlement> settlements) {
            var lost = new HashSet<UUID>();
            for (Settlement settlement : settlements) {
                Claim claim = settlement.claim();
                if (held(claim, claim.items()).isEmpty()) {
                    lost.add(claim.id());
                }
                for (Row row : held(claim, settlement.delivered())) {
                    release(row, Long.MAX_VALUE);
                    row.status = Status.COMPLETED;
                    row.attempts++;
                    unfinished.get(claim.queue()).remove(row);
                }
                settlement.moves().forEach(move -> held(claim, move.items()).forEach(row -> apply(move, row)));
            }
            return lost;
        }

        private void apply(Settlement.Move move, Row row) {
            row.parked |= !(move instanceof Settlement.Returned);
            if (move instanceof Settlement.Failed failed) {
                fail(row, failed.backoff(), failed.statusCode(), failed.error(), failed.skipsDead());
            } else if (move instanceof Settlement.Kept kept) {
                row.claim = kept.claim().id();
            } else {
                release(row, move instanceof Settlement.Postponed ? clock.getAsLong() : row.dueAt);
            }
        }

        private List<Row> held(Claim claim, List<Claim.Item> items) {
            return items.stream()
                    .map(item -> rows.get(item.message().id()))
                    .filter(row -> claim.id().equals(row.claim))
                    .toList();
        }

        @Override
        public Set<UUID> renew(List<Claim> claims) {
            var lost = new HashSet<UUID>();
            for (Claim claim : claims) {
                List<Row> held = held(claim, claim.items());
                held.forEach(row -> row.readyAt = clock.getAsLong() + lease);
                if (held.isEmpty()) {
                    lost.add(claim.id());
                }
            }
            return lost;
        }

        @Override
        public List<String> queues() {
            long soon = clock.getAsLong() + Duration.ofSeconds(1).toNanos();
            return unfinished.keySet().stream()
                    .filter(queue -> unfinished.get(queue).stream().anyMatch(row -> row.readyAt <= soon))
                    .toList();
        }

        @Override
        public void lookEverywhereNext() {
            // It takes no shortcuts.
        }
    }
}
