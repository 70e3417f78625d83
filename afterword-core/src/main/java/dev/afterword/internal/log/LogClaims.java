package dev.afterword.internal.log;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import dev.afterword.internal.store.WakeUps;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A relay's access to the log: it claims with a {@link LogPass}, reads what it got, and later renews and settles. */
final class LogClaims implements Claims {
    private static final long HOUSEKEEPING_EVERY = Duration.ofSeconds(1).toNanos();

    private static final String HOUSEKEEPING = """
            begin isolation level read committed;
            select afterword.apply_withdrawals(?::integer);
            commit;
            begin isolation level read committed;
            select afterword.tend_subscriptions(?::integer);
            commit
            """;
    private static final String RENEW = """
            begin isolation level read committed;
            set local enable_seqscan = off;
            set local jit = off;
            set local lock_timeout = '5s';
            update afterword.batch b set ready_at = clock_timestamp() + ?::interval, waiting = true
            from unnest(?::uuid[], ?::uuid[]) as held (id, token)
            where b.id = held.id and b.token = held.token returning b.id;
            commit
            """;
    private static final String HAS_NEWS = "select afterword.has_news(?::bigint)";
    private static final String QUEUES = "select afterword.queues_with_work('1 second')";

    private final Database database;
    private final Duration lease;
    private final String passScript;
    private final BatchReader reader;
    private final LogSettling settling;
    private final WithdrawalCheck withdrawals;
    private final SealAhead sealAhead;
    private final ScanPosition positions = new ScanPosition();
    private final PassLimit limit = new PassLimit();
    private final AtomicBoolean housekeepingAsked = new AtomicBoolean(true);
    private long lastHousekeeping;
    private long lastCursor = Long.MAX_VALUE;
    private boolean leftGaps;

    LogClaims(Database database, Duration lease) {
        this.database = database;
        this.lease = lease;
        passScript = database.sql(LogPass.SCRIPT);
        reader = new BatchReader(database);
        settling = new LogSettling(database);
        withdrawals = new WithdrawalCheck(database, settling);
        sealAhead = new SealAhead(database);
    }

    @Override
    public ClaimResult claim(ClaimRequest request) {
        return database.connected(connection -> {
            try {
                return claim(connection, request);
            } catch (SQLException e) {
                limit.failed();
                throw e;
            }
        });
    }

    private ClaimResult claim(Connection connection, ClaimRequest request) throws SQLException {
        long start = System.nanoTime();
        boolean moreHousekeeping = keepHouse(connection, start);
        List<String> queues = Stream.concat(
                        request.wants().stream().map(ClaimRequest.Want::queue), Stream.of(ScanPosition.WAITING))
                .toList();
        var pass = new LogPass(connection, passScript, request, positions.take(queues), lease, limit.get());
        limit.took(System.nanoTime() - start);
        sealAhead.after(pass, limit.get());
        positions.update(queues, pass.oldest, pass.now, pass.moreToSeal);

        int arrivals = (int) Math.min(PassLimit.MOST, Math.max(pass.sealed, pass.cursor - lastCursor));
        leftGaps = pass.cursor - lastCursor > pass.sealed;
        lastCursor = pass.cursor;
        List<Claim> claims = read(connection, pass);
        boolean more = pass.moreToSeal || pass.moreToPromote || moreHousekeeping || claims.size() < pass.leased.size();
        return new ClaimResult(claims, pass.paused, pass.nextDue, arrivals, more);
    }

    /** Applies cancellations and moves new subscriptions along, if that is due. Returns whether such work is left. */
    private boolean keepHouse(Connection connection, long now) throws SQLException {
        if (!housekeepingAsked.getAndSet(false) && now - lastHousekeeping < HOUSEKEEPING_EVERY) {
            return false;
        }
        lastHousekeeping = now;
        try (var statement = Sql.prepare(connection, database.sql(HOUSEKEEPING), limit.get() / 32, limit.get())) {
            statement.execute();
            boolean withdrawalsLeft =
                    Sql.nextRows(statement, row -> row.getBoolean(1)).get(0);
            boolean more = Sql.nextRows(statement, row -> row.getBoolean(1)).get(0) || withdrawalsLeft;
            housekeepingAsked.compareAndSet(false, more);
            return more;
        }
    }

    private List<Claim> read(Connection connection, LogPass pass) throws SQLException {
        if (pass.leased.isEmpty()) {
            return List.of();
        }
        BatchReader.Result read = reader.read(connection, pass.leased);
        var claims = new ArrayList<Claim>(pass.leased.size());
        for (int i = 0; i < pass.leased.size(); i++) {
            Batch batch = pass.leased.get(i);
            // What a claim leaves of a recovered batch is ready by its age.
            positions.lower(batch.queue(), batch.dueAt());
            Claim claim = withdrawals.narrow(
                    connection,
                    batch,
                    batch.claim(pass.token, pass.now, read.items().get(i)),
                    read.doubtful());
            if (!claim.items().isEmpty()) {
                claims.add(claim);
            }
        }
        return claims;
    }

    @Override
    public Set<UUID> settle(List<Settlement> settlements) {
        Set<UUID> lost = settling.settle(settlements);
        for (Settlement settlement : settlements) {
            Claim claim = settlement.claim();
            if (claim.lane() != Claim.Lane.NONE
                    && claim.items().get(0).message().replayed()) {
                // A replay is due anew, but those behind it are as old as they were.
                positions.lower(claim.queue(), Instant.EPOCH);
            } else if (claim.lane() != Claim.Lane.NONE || !settlement.moves().isEmpty()) {
                positions.lower(claim.queue(), claim.dueAt());
            }
        }
        return lost;
    }

    @Override
    public Set<UUID> renew(List<Claim> claims) {
        var lost = claims.stream().map(Claim::id).collect(Collectors.toCollection(HashSet::new));
        database.query(
                        RENEW,
                        row -> row.getObject(1, UUID.class),
                        lease,
                        LogSettling.texts(claims, Claim::id),
                        LogSettling.texts(claims, Claim::token))
                .forEach(lost::remove);
        return lost;
    }

    @Override
    public Optional<BooleanSupplier> newsProbe() {
        // The probe looks only above the cursor. A gap that was just passed usually fills at once.
        return Optional.of(() -> leftGaps
                || database.query(HAS_NEWS, row -> row.getBoolean(1), lastCursor)
                        .get(0));
    }

    @Override
    public List<String> queues() {
        return database.query(QUEUES, row -> row.getString(1));
    }

    @Override
    public void lookEverywhereNext() {
        positions.forget();
        housekeepingAsked.set(true);
    }

    @Override
    public WakeUps wakeUps(Runnable onWake) {
        return new LogWakeUps(database, onWake, this::lookEverywhereNext);
    }
}
