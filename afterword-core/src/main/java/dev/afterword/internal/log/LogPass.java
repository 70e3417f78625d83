package dev.afterword.internal.log;

import dev.afterword.internal.db.Json;
import dev.afterword.internal.db.Sql;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.PoisonRule;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * One pass over the log, in one round trip: it seals new messages, makes due batches claimable, and claims. The script
 * goes to the server whole, commits included, so a relay that freezes or loses its connection leaves no lock behind.
 */
final class LogPass {
    // Sealed messages are durable, so a claim that is lost in a crash costs only a duplicate.
    static final String SCRIPT = """
            begin isolation level read committed;
            select *, clock_timestamp() as now from afterword.seal(?::integer);
            select * from afterword.promote_due(to_timestamp(?::float8), ?::interval, ?::integer);
            commit;
            begin isolation level read committed;
            select *, set_config('synchronous_commit', 'off', true) from afterword.claim(
                array(select row(queue, messages, bytes, to_timestamp(since), skips_dead)::afterword.want
                      from unnest(?::text[], ?::integer[], ?::bigint[], ?::float8[], ?::boolean[])
                          as w (queue, messages, bytes, since, skips_dead)),
                ?::integer, ?::bigint, row(?::uuid, ?::interval, ?::boolean, %d, %d, %d, %d, '%s')::afterword.claim_terms);
            commit
            """.formatted(
                    PoisonRule.CANDIDATE_AFTER,
                    PoisonRule.MOST_CANDIDATES,
                    PoisonRule.ALONE_AFTER,
                    PoisonRule.DEAD_AFTER,
                    PoisonRule.ERROR);
    /** How many of the batches that come due next {@code promote_due} returns. */
    private static final int NEXT_DUE_SHOWN = 16;

    final UUID token = UUID.randomUUID();
    final List<Batch> leased = new ArrayList<>();
    final Set<String> paused = new HashSet<>();
    /** For each queue that has one in sight, the time until its next batch. */
    final Map<String, Duration> nextDue = new HashMap<>();
    /** For {@link ScanPosition}: the time of each queue's oldest batch that may be left. */
    final Map<String, Instant> oldest = new HashMap<>();

    int sealed;
    long cursor;
    boolean moreToSeal;
    boolean moreToPromote;
    Instant now = Instant.EPOCH;

    /** Makes the pass. {@code since} has the scan position of each wanted queue, and last that of the waiting batches. */
    LogPass(Connection connection, String script, ClaimRequest request, double[] since, Duration lease, int limit)
            throws SQLException {
        List<ClaimRequest.Want> wants = request.wants();
        var skipsDead = new boolean[wants.size()];
        for (int i = 0; i < skipsDead.length; i++) {
            skipsDead[i] = wants.get(i).options().skipDeadLetters();
        }
        try (var statement = Sql.prepare(
                connection,
                script,
                limit,
                since[wants.size()],
                request.lookAhead(),
                limit / 2,
                wants.stream().map(ClaimRequest.Want::queue).toArray(String[]::new),
                wants.stream().mapToInt(ClaimRequest.Want::messages).toArray(),
                wants.stream().mapToLong(ClaimRequest.Want::bytes).toArray(),
                Arrays.copyOf(since, wants.size()),
                skipsDead,
                Math.min(request.messages(), 2 * limit),
                request.bytes(),
                token,
                lease,
                request.poisonCandidates())) {
            statement.execute();
            Sql.nextRows(statement, this::readSeal);
            noteNextDue(
                    wants, Sql.nextRows(statement, row -> Map.entry(row.getString(1), Sql.instant(row, "ready_at"))));
            Sql.nextRows(statement, this::readQueue);
        }
    }

    private boolean readSeal(ResultSet row) throws SQLException {
        sealed = row.getInt("sealed");
        moreToSeal = row.getBoolean("more");
        cursor = row.getLong("high");
        now = Sql.instant(row, "now");
        return true;
    }

    private void noteNextDue(List<ClaimRequest.Want> wants, List<Map.Entry<String, Instant>> next) {
        if (next.isEmpty()) {
            return;
        }
        oldest.put(ScanPosition.WAITING, next.get(0).getValue());
        moreToPromote = next.get(0).getValue().isBefore(now);
        next.forEach(batch -> nextDue.putIfAbsent(batch.getKey(), until(batch.getValue())));
        if (next.size() == NEXT_DUE_SHOWN) {
            // Any queue's batch may be the next one after those that were shown.
            Duration horizon = until(next.get(NEXT_DUE_SHOWN - 1).getValue());
            wants.forEach(want -> nextDue.putIfAbsent(want.queue(), horizon));
        }
    }

    private boolean readQueue(ResultSet row) throws SQLException {
        String queue = row.getString("queue");
        if (row.getBoolean("paused")) {
            paused.add(queue);
            nextDue.remove(queue);
            oldest.put(queue, Instant.EPOCH);
            return true;
        }
        if (!row.getBoolean("exhausted")) {
            nextDue.put(queue, Duration.ZERO);
        }
        oldest.put(queue, Sql.instant(row, "since"));
        String batches = row.getString("leased");
        if (batches != null) {
            Json.tree(batches).forEach(batch -> leased.add(Batch.of(batch)));
        }
        return true;
    }

    private Duration until(Instant time) {
        return time.isAfter(now) ? Duration.between(now, time) : Duration.ZERO;
    }
}
