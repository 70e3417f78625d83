package dev.afterword.internal.table;

import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.RetryPolicy;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.PoisonRule;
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
 * A relay's access to the user's table. It scans for where rows are waiting, and then leases from there. Each script
 * goes to the server together with its commit, so a relay that freezes or loses its connection leaves no lock behind.
 */
final class TableClaims implements Claims {
    private static final String PAUSED = "select name from afterword.queue where paused_at is not null";
    private static final long CATALOG_INTERVAL = Duration.ofSeconds(5).toNanos();

    private static final Comparator<Message<?>> IN_TURN =
            Comparator.<Message<?>>comparingInt(Message::priority).reversed().thenComparing(Message::stagedAt);

    private final Database database;
    private final OwnTable table;
    private final Duration lease;
    private final BacklogScan scan;
    private final TableSettling settling;
    private final Map<String, Backlog> backlogs = new ConcurrentHashMap<>();
    private final Set<String> needRecovery = new HashSet<>();
    private boolean scanned;
    private boolean schemaInstalled;
    private long catalogDueAt = System.nanoTime();

    TableClaims(Database database, OwnTable table, Duration lease) {
        this.database = database;
        this.table = table;
        this.lease = lease;
        scan = new BacklogScan(table, lease, System::nanoTime);
        settling = new TableSettling(database, table);
    }

    @Override
    public ClaimResult claim(ClaimRequest request) {
        checkCatalogIfDue();
        Set<String> paused = schemaInstalled ? Set.copyOf(database.query(PAUSED, row -> row.getString(1))) : Set.of();
        Map<String, RetryPolicy> served = request.wants().stream()
                .collect(Collectors.toMap(
                        ClaimRequest.Want::queue, want -> want.options().retry()));
        return database.connected(connection -> {
            remember(scan.scan(connection), served);
            String[] toRecover =
                    needRecovery.stream().filter(served::containsKey).toArray(String[]::new);
            if (toRecover.length > 0) {
                Recovery.recover(connection, table, toRecover, lease);
                scan.scanFullyNext();
                remember(scan.scan(connection), served);
            }
            List<Leasing.Request> leaseRequests = leaseRequests(request, paused);
            List<Claim> claims =
                    leaseRequests.isEmpty() ? List.of() : lease(connection, leaseRequests, request.bytes());
            var due = new HashMap<String, Duration>();
            served.keySet().stream()
                    .filter(queue -> !backlog(queue).isEmpty())
                    .forEach(queue -> due.put(queue, Duration.ZERO));
            boolean more = claims.isEmpty()
                    && !leaseRequests.isEmpty()
                    && !leaseRequests(request, paused).isEmpty();
            return new ClaimResult(claims, paused, due, 0, more);
        });
    }

    @Override
    public void lookEverywhereNext() {
        scan.scanFullyNext();
    }

    // A later migration, such as one that turns on row security, must not hide rows in silence.
    private void checkCatalogIfDue() {
        if (System.nanoTime() - catalogDueAt >= 0) {
            database.connected(table::check);
            schemaInstalled = schemaInstalled || new SharedState(database).installed();
            catalogDueAt = System.nanoTime() + CATALOG_INTERVAL;
        }
    }

    private void remember(BacklogScan.Result found, Map<String, RetryPolicy> served) {
        if (found.full()) {
            backlogs.values().forEach(Backlog::clear);
            backlogs.keySet().retainAll(served.keySet());
            needRecovery.clear();
        }
        for (BacklogScan.Group group : found.groups()) {
            String queue = group.range().queue();
            RetryPolicy retry = served.get(queue);
            if (group.needsRecovery()) {
                needRecovery.add(queue);
            }
            if (retry == null
                    || group.attempts() <= 0
                    || !group.started().isAfter(found.now().minus(retry.backoff(group.attempts(), 0)))) {
                backlog(queue).add(group.range());
            }
        }
        scanned = true;
    }

    private List<Leasing.Request> leaseRequests(ClaimRequest request, Set<String> paused) {
        var leaseRequests = new ArrayList<Leasing.Request>();
        int left = request.bytes() > 0 ? request.messages() : 0;
        boolean poisonCandidates = request.poisonCandidates();
        for (ClaimRequest.Want want : request.wants()) {
            Backlog backlog = backlog(want.queue());
            List<DueRange> ranges = backlog.next(poisonCandidates);
            int room = Math.min(left, want.messages());
            if (!ranges.isEmpty() && room > 0 && want.bytes() > 0 && !paused.contains(want.queue())) {
                int poisonLevel = ranges.get(0).poisonLevel();
                room = Math.min(room, PoisonRule.mostPerClaim(poisonLevel));
                leaseRequests.add(new Leasing.Request(want, room, ranges, backlog.postponed()));
                left -= room;
                poisonCandidates &= poisonLevel == 0;
            }
        }
        return leaseRequests;
    }

    private List<Claim> lease(Connection connection, List<Leasing.Request> leaseRequests, long mostBytes)
            throws SQLException {
        Leasing.Result result = Leasing.lease(connection, table, leaseRequests, mostBytes);
        var claims = new ArrayList<Claim>();
        long bytes = 0;
        for (Leasing.Request asked : leaseRequests) {
            String queue = asked.want().queue();
            Leasing.Taken taken = result.taken().get(queue);
            bytes += taken == null ? 0 : taken.bytes();
            boolean filled = taken != null
                    && (taken.count() == asked.room()
                            || taken.bytes() >= asked.want().bytes());
            if (!filled && bytes < mostBytes) {
                backlog(queue).exhausted(asked.ranges());
            } else if (taken != null) {
                backlog(queue).reached(asked.ranges(), taken.priority(), taken.createdAt());
            }
            // A claim says since when its rows have been due, which for a replayed row is not its age.
            result.rows().getOrDefault(queue, List.of()).stream()
                    .collect(Collectors.groupingBy(Leasing.Leased::replayedAt))
                    .forEach((replayedAt, rows) -> claims.add(
                            hold(asked, rows, replayedAt, requireNonNull(taken).stamp())));
        }
        return claims;
    }

    private Claim hold(Leasing.Request asked, List<Leasing.Leased> rows, Instant dueAt, Instant stamp) {
        List<Claim.Item> items = rows.stream()
                .map(Leasing.Leased::item)
                .sorted(Comparator.comparing(Claim.Item::message, IN_TURN))
                .toList();
        var id = UUID.randomUUID();
        var claim =
                new Claim(id, id, asked.want().queue(), Claim.Lane.NONE, asked.poisonLevel() > 0, dueAt, stamp, items);
        settling.hold(
                claim, new TableSettling.Held(stamp, asked.want().options().retry(), asked.poisonLevel()));
        return claim;
    }

    @Override
    public Set<UUID> settle(List<Settlement> settlements) {
        Set<UUID> lost = settling.settle(settlements);
        for (Settlement settlement : settlements) {
            int poisonLevel = settling.stateOf(settlement.claim()).poisonLevel();
            settlement.moves().forEach(move -> handBack(move, poisonLevel));
            settling.release(settlement);
        }
        return lost;
    }

    private void handBack(Settlement.Move move, int poisonLevel) {
        for (Claim.Item item : move.items()) {
            Message<?> row = item.message();
            Backlog backlog = backlog(row.queue());
            if (!(move instanceof Settlement.Failed failed)) {
                backlog.handBack(
                        DueRange.of(row, poisonLevel), move instanceof Settlement.Postponed ? Rows.id(row) : null);
            } else if (failed.backoff() != null) {
                backlog.expect(DueRange.of(row, 0), failed.backoff());
            }
        }
    }

    @Override
    public Set<UUID> renew(List<Claim> claims) {
        return settling.renew(claims);
    }

    @Override
    public List<String> queues() {
        if (!scanned) {
            remember(database.connected(scan::scan), Map.of());
        }
        return backlogs.entrySet().stream()
                .filter(entry -> !entry.getValue().isEmpty())
                .map(Map.Entry::getKey)
                .toList();
    }

    private Backlog backlog(String queue) {
        return backlogs.computeIfAbsent(queue, name -> new Backlog());
    }
}
