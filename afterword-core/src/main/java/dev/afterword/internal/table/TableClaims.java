package dev.afterword.internal.table;

import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.RetryPolicy;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import dev.afterword.internal.store.SharedState;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * A relay's access to the user's table: it surveys where rows wait, then leases from there. Each script goes to the
 * server whole, commit included, so a relay that freezes or loses its connection leaves no lock behind.
 */
final class TableClaims implements Claims {
    private static final String PAUSED = "select name from afterword.queue where paused_at is not null";
    private static final long LOOK_FOR_SCHEMA_EVERY = Duration.ofSeconds(5).toNanos();
    /** How many rows of each {@linkplain Rows#SUSPICION suspicion} one claim may take. */
    private static final int[] MOST_ROWS = {Integer.MAX_VALUE, Integer.MAX_VALUE, 64, 1};

    private static final Comparator<Message<?>> IN_TURN =
            Comparator.<Message<?>>comparingInt(Message::priority).reversed().thenComparing(Message::stagedAt);

    private final Database database;
    private final OwnTable table;
    private final Duration lease;
    private final Survey survey;
    private final TableSettling settling;
    private final Map<String, Backlog> backlogs = new ConcurrentHashMap<>();
    private final Set<String> unfit = new HashSet<>();
    private boolean surveyed;
    private boolean schemaInstalled;
    private long lookForSchemaAt = System.nanoTime();

    TableClaims(Database database, OwnTable table, Duration lease) {
        this.database = database;
        this.table = table;
        this.lease = lease;
        survey = new Survey(table, lease);
        settling = new TableSettling(database, table);
    }

    @Override
    public ClaimResult claim(ClaimRequest request) {
        Set<String> paused = paused();
        Map<String, RetryPolicy> served = request.wants().stream()
                .collect(Collectors.toMap(
                        ClaimRequest.Want::queue, want -> want.options().retry()));
        return database.connected(connection -> {
            note(survey.look(connection), served);
            String[] toRecover = unfit.stream().filter(served::containsKey).toArray(String[]::new);
            if (toRecover.length > 0) {
                Recovery.recover(connection, table, toRecover, lease);
                survey.lookAtAllNext();
                note(survey.look(connection), served);
            }
            List<Leasing.Ask> asks = asks(request, paused);
            List<Claim> claims = asks.isEmpty() ? List.of() : lease(connection, asks, request.bytes());
            var due = new HashMap<String, Duration>();
            served.keySet().stream()
                    .filter(queue -> !backlog(queue).isEmpty())
                    .forEach(queue -> due.put(queue, Duration.ZERO));
            boolean more = claims.isEmpty()
                    && !asks.isEmpty()
                    && !asks(request, paused).isEmpty();
            return new ClaimResult(claims, paused, due, 0, more);
        });
    }

    @Override
    public void lookEverywhereNext() {
        survey.lookAtAllNext();
    }

    private Set<String> paused() {
        if (!schemaInstalled && System.nanoTime() - lookForSchemaAt >= 0) {
            schemaInstalled = new SharedState(database).installed();
            lookForSchemaAt = System.nanoTime() + LOOK_FOR_SCHEMA_EVERY;
        }
        return schemaInstalled ? Set.copyOf(database.query(PAUSED, row -> row.getString(1))) : Set.of();
    }

    private void note(Survey.Sight sight, Map<String, RetryPolicy> served) {
        if (sight.whole()) {
            backlogs.values().forEach(Backlog::clear);
            backlogs.keySet().retainAll(served.keySet());
            unfit.clear();
        }
        for (Survey.Group group : sight.groups()) {
            String queue = group.span().queue();
            RetryPolicy retry = served.get(queue);
            if (group.unfit()) {
                unfit.add(queue);
            }
            if (retry == null
                    || group.attempts() <= 0
                    || !group.started().isAfter(sight.now().minus(retry.backoff(group.attempts(), 0)))) {
                backlog(queue).add(group.span());
            } else {
                backlog(queue);
            }
        }
        surveyed = true;
    }

    private List<Leasing.Ask> asks(ClaimRequest request, Set<String> paused) {
        var asks = new ArrayList<Leasing.Ask>();
        int left = request.bytes() > 0 ? request.messages() : 0;
        boolean suspects = request.poisonCandidates();
        for (ClaimRequest.Want want : request.wants()) {
            Backlog backlog = backlog(want.queue());
            List<Span> spans = backlog.next(suspects);
            int room = Math.min(left, want.messages());
            if (!spans.isEmpty() && room > 0 && want.bytes() > 0 && !paused.contains(want.queue())) {
                int suspicion = spans.get(0).suspicion();
                room = Math.min(room, MOST_ROWS[suspicion]);
                asks.add(new Leasing.Ask(want, room, spans, backlog.postponed()));
                left -= room;
                suspects &= suspicion == 0;
            }
        }
        return asks;
    }

    private List<Claim> lease(Connection connection, List<Leasing.Ask> asks, long mostBytes) throws SQLException {
        Leasing.Result result = Leasing.lease(connection, table, asks, mostBytes);
        var claims = new ArrayList<Claim>();
        long bytes = 0;
        for (Leasing.Ask ask : asks) {
            String queue = ask.want().queue();
            Leasing.Yield taken = result.yields().get(queue);
            bytes += taken == null ? 0 : taken.bytes();
            boolean filled = taken != null
                    && (taken.count() == ask.room()
                            || taken.bytes() >= ask.want().bytes());
            if (!filled && bytes < mostBytes) {
                backlog(queue).exhausted(ask.spans());
            } else if (taken != null) {
                backlog(queue).reached(ask.spans(), taken.priority(), taken.createdAt());
            }
            // A claim says since when its rows have been due, which for a replayed row is not its age.
            result.rows().getOrDefault(queue, List.of()).stream()
                    .collect(Collectors.groupingBy(Leasing.Leased::replayedAt))
                    .forEach((replayedAt, rows) -> claims.add(
                            hold(ask, rows, replayedAt, requireNonNull(taken).stamp())));
        }
        return claims;
    }

    private Claim hold(Leasing.Ask ask, List<Leasing.Leased> rows, Instant dueAt, Instant stamp) {
        List<Claim.Item> items = rows.stream()
                .map(Leasing.Leased::item)
                .sorted(Comparator.comparing(Claim.Item::message, IN_TURN))
                .toList();
        var id = UUID.randomUUID();
        var claim = new Claim(id, id, ask.want().queue(), Claim.Lane.NONE, ask.suspicion() > 0, dueAt, stamp, items);
        settling.hold(claim, new TableSettling.Held(stamp, ask.want().options().retry(), ask.suspicion()));
        return claim;
    }

    @Override
    public Set<UUID> settle(List<Settlement> settlements) {
        Set<UUID> lost = settling.settle(settlements);
        for (Settlement settlement : settlements) {
            int suspicion = settling.stateOf(settlement.claim()).suspicion();
            settlement.moves().forEach(move -> handBack(move, suspicion));
            settling.release(settlement);
        }
        return lost;
    }

    private void handBack(Settlement.Move move, int suspicion) {
        for (Claim.Item item : move.items()) {
            Message<?> row = item.message();
            Backlog backlog = backlog(row.queue());
            if (!(move instanceof Settlement.Failed failed)) {
                backlog.handBack(Span.of(row, suspicion), move instanceof Settlement.Postponed ? row.id() : null);
            } else if (failed.backoff() != null) {
                backlog.expect(Span.of(row, 0), failed.backoff());
            }
        }
    }

    @Override
    public Set<UUID> renew(List<Claim> claims) {
        return settling.renew(claims);
    }

    @Override
    public List<String> queues() {
        if (!surveyed) {
            note(database.connected(survey::look), Map.of());
        }
        return List.copyOf(backlogs.keySet());
    }

    private Backlog backlog(String queue) {
        return backlogs.computeIfAbsent(queue, name -> new Backlog());
    }
}
