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
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A relay's access to the log. Each script goes to the server whole, commit included, so a relay that freezes or
 * loses its connection leaves no lock behind.
 */
final class LogClaims implements Claims {
    private static final int SEAL_LIMIT = 65_536;

    // Sealed messages are durable, so a claim that is lost in a crash costs only a duplicate.
    private static final String SEAL_AND_CLAIM = """
            begin isolation level read committed;
            select *, clock_timestamp() as now from afterword.seal(?);
            commit;
            begin isolation level read committed;
            set local synchronous_commit = off;
            select * from afterword.claim(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);
            commit
            """;
    private static final String RENEW = """
            begin isolation level read committed;
            set local enable_seqscan = off;
            update afterword.parcel p set ready_at = clock_timestamp() + ?
            from unnest(?::uuid[], ?::uuid[]) as held (id, token)
            where p.id = held.id and p.token = held.token returning p.id;
            commit
            """;
    private static final String QUEUES = "select name from afterword.queue";

    private final Database database;
    private final Duration lease;
    private final String sealAndClaim;
    private final BatchReader reader;
    private final LogSettling settling;
    private final SealAhead sealAhead;
    private final ScanPosition hints = new ScanPosition();
    private long lastHigh = Long.MAX_VALUE;

    LogClaims(Database database, Duration lease) {
        this.database = database;
        this.lease = lease;
        sealAndClaim = database.sql(SEAL_AND_CLAIM);
        reader = new BatchReader(database);
        settling = new LogSettling(database);
        sealAhead = new SealAhead(database, SEAL_LIMIT);
    }

    private record Sealed(int count, boolean more, long high, Instant now) {}

    @Override
    public ClaimResult claim(ClaimRequest request) {
        return database.connected(connection -> {
            var token = UUID.randomUUID();
            var parcels = new ArrayList<Batch>();
            var brought = new HashMap<UUID, Claim.Item>();
            var paused = new HashSet<String>();
            var nextDue = new HashMap<String, Duration>();
            var oldest = new HashMap<String, Instant>();
            Sealed sealed;
            try (var statement = prepare(connection, request, token)) {
                statement.execute();
                sealed = Sql.nextRows(
                                statement,
                                row -> new Sealed(
                                        row.getInt("sealed"),
                                        row.getBoolean("more"),
                                        row.getLong("high"),
                                        Sql.instant(row, "now")))
                        .get(0);
                for (var row = Sql.nextResult(statement); row.next(); ) {
                    String queue = row.getString("queue");
                    if (row.getObject("id") != null) {
                        Batch parcel = parcel(row);
                        parcels.add(parcel);
                        if (row.getObject("seq") != null) {
                            brought.put(parcel.id(), BatchReader.item(row, parcel));
                        }
                    } else if (row.getBoolean("paused")) {
                        paused.add(queue);
                        oldest.put(queue, Instant.EPOCH);
                    } else if (row.getObject("at") != null) {
                        Duration wait = Duration.between(sealed.now, Sql.instant(row, "at"));
                        nextDue.put(queue, wait.isNegative() ? Duration.ZERO : wait);
                        oldest.put(queue, Sql.instant(row, "hint"));
                    }
                }
            }
            sealAhead.after(sealed.count);
            hints.update(request.wants(), oldest, sealed.now, sealed.more);
            int arrivals = (int) Math.min(SEAL_LIMIT, Math.max(sealed.count, sealed.high - lastHigh));
            lastHigh = sealed.high;
            return new ClaimResult(
                    claims(parcels, reader.read(connection, parcels, brought), token, sealed.now),
                    paused,
                    nextDue,
                    arrivals,
                    sealed.more);
        });
    }

    private PreparedStatement prepare(Connection connection, ClaimRequest request, UUID token) throws SQLException {
        List<ClaimRequest.Want> wants = request.wants();
        var skipDead = new boolean[wants.size()];
        for (int i = 0; i < skipDead.length; i++) {
            skipDead[i] = wants.get(i).options().skipDeadLetters();
        }
        return Sql.prepare(
                connection,
                sealAndClaim,
                SEAL_LIMIT,
                wants.stream().map(ClaimRequest.Want::queue).toArray(String[]::new),
                wants.stream().mapToInt(ClaimRequest.Want::messages).toArray(),
                wants.stream().mapToLong(ClaimRequest.Want::bytes).toArray(),
                hints.take(wants),
                skipDead,
                request.messages(),
                request.bytes(),
                request.poisonCandidates(),
                token,
                lease,
                request.lookAhead());
    }

    private static Batch parcel(ResultSet row) throws SQLException {
        return new Batch(
                row.getObject("id", UUID.class),
                row.getString("queue"),
                SequenceRanges.parse(row.getString("seqs")),
                row.getInt("priority"),
                row.getInt("attempts"),
                row.getBoolean("replayed"),
                row.getString("key"),
                row.getBoolean("suspect"),
                Sql.instant(row, "at"));
    }

    private List<Claim> claims(List<Batch> parcels, List<List<Claim.Item>> items, UUID token, Instant now) {
        var claims = new ArrayList<Claim>(parcels.size());
        for (int i = 0; i < parcels.size(); i++) {
            // The rest of a recovered parcel is ready by its age.
            hints.lower(parcels.get(i).queue(), parcels.get(i).dueAt());
            if (!items.get(i).isEmpty()) {
                claims.add(parcels.get(i).claim(token, now, items.get(i)));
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
                hints.lower(claim.queue(), Instant.EPOCH);
            } else if (claim.lane() != Claim.Lane.NONE || !settlement.moves().isEmpty()) {
                hints.lower(claim.queue(), claim.dueAt());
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
                        texts(claims, Claim::id),
                        texts(claims, Claim::token))
                .forEach(lost::remove);
        return lost;
    }

    static String[] texts(List<Claim> claims, Function<Claim, UUID> field) {
        return claims.stream().map(field).map(UUID::toString).toArray(String[]::new);
    }

    @Override
    public List<String> queues() {
        return database.query(QUEUES, row -> row.getString(1));
    }

    @Override
    public void lookEverywhereNext() {
        hints.forget();
    }

    @Override
    public WakeUps wakeUps(Runnable onWake) {
        return new LogWakeUps(database, onWake, hints::forget);
    }
}
