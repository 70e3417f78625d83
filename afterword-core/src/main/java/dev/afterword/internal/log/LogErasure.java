package dev.afterword.internal.log;

import dev.afterword.AfterwordException;
import dev.afterword.admin.Erasure;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.StoreAdmin.Step;
import dev.afterword.internal.store.StoreAdmin.Steps;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Goes through the log from its oldest row, and erases what matches in one short transaction after another. Relays
 * wait while such a transaction runs, so it never waits long for a lock itself, but lets go and tries again.
 */
final class LogErasure implements Steps {
    private static final int MOST_AT_ONCE = 1000;
    private static final Duration LOCK_TIMEOUT = Duration.ofMillis(250);
    private static final int LOCK_ATTEMPTS = 60;
    private static final Set<String> LOCK_FAILURES = Set.of("55P03", "40P01");

    private static final String SEAL =
            "select case when afterword.seal_all() then not afterword.tend_subscriptions(8192) else false end";
    private static final String FIND = """
            select seqs::text, messages, resume, isempty(seqs) as none
            from afterword.find_erasable(?::text, ?::text, ?::text, ?::uuid[], ?::bigint, ?::integer)
            """;
    private static final String ERASE = "select afterword.erase_numbers(?::int8multirange, ?::text)";

    private final AdminSql sql;
    private final Erasure erasure;
    private final boolean dryRun;
    private boolean mustSeal;
    private @Nullable Long start = Long.MIN_VALUE;

    LogErasure(AdminSql sql, Erasure erasure, boolean dryRun) {
        this.sql = sql;
        this.erasure = erasure;
        this.dryRun = dryRun;
        // A published message belongs to no queue until it is sealed, or until its subscriber has caught up with it.
        mustSeal = erasure.queue() != null;
    }

    private record Found(
            String seqs, long messages, @Nullable Long resume, boolean none) {}

    @Override
    public Optional<Step> next(int most) {
        if (mustSeal) {
            mustSeal = !sql.query(SEAL, row -> row.getBoolean(1)).get(0);
            return Optional.of(Step.NOTHING);
        }
        if (start == null) {
            return Optional.empty();
        }
        Found found = sql.query(
                        FIND,
                        row -> new Found(
                                row.getString("seqs"),
                                row.getLong("messages"),
                                row.getObject("resume", Long.class),
                                row.getBoolean("none")),
                        erasure.tenant(),
                        erasure.queue(),
                        erasure.key(),
                        erasure.ids().isEmpty()
                                ? null
                                : erasure.ids().stream().map(UUID::toString).toArray(String[]::new),
                        start,
                        dryRun ? Integer.MAX_VALUE : Math.min(most, MOST_AT_ONCE))
                .get(0);
        if (!dryRun && !found.none) {
            erase(found.seqs);
        }
        start = found.resume;
        return Optional.of(new Step(found.messages, List.of()));
    }

    private void erase(String seqs) {
        var impatient = new CleanupSql(sql, LOCK_TIMEOUT);
        for (int attempt = 1; ; attempt++) {
            try {
                impatient.query(ERASE, row -> true, seqs, erasure.queue());
                return;
            } catch (AfterwordException e) {
                if (!LOCK_FAILURES.contains(Database.stateOf(e))) {
                    throw e;
                }
                if (attempt == LOCK_ATTEMPTS || Thread.currentThread().isInterrupted()) {
                    throw new AfterwordException(
                            "The erasure is not complete, because an open transaction holds some of its messages."
                                    + " Run it again once that has ended.",
                            e);
                }
                LockSupport.parkNanos(LOCK_TIMEOUT.toNanos());
            }
        }
    }
}
