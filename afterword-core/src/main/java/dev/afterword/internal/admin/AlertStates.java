package dev.afterword.internal.admin;

import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Which alerts have been announced: in the database or, without Afterword's schema, in this process. */
final class AlertStates {
    // A claim runs out, so an announcer that dies leaves the change to another.
    private static final String CLAIM_FIRING = """
            insert into afterword.alert as a values (?, ?, false, now() + interval '1 minute')
            on conflict (store, name) do update set claimed_until = excluded.claimed_until
            where not a.firing and a.claimed_until <= now()
            """;
    private static final String CLAIM_RECOVERY = """
            update afterword.alert set claimed_until = now() + interval '1 minute'
            where store = ? and name = ? and firing and claimed_until <= now()
            """;
    private static final String FIRING = """
            update afterword.alert set firing = true, claimed_until = '-infinity' where store = ? and name = ?
            """;
    private static final String QUIET = "delete from afterword.alert where store = ? and name = ?";
    private static final String LIST = "select name from afterword.alert where store = ? and firing";

    private final AdminContext context;
    private final Set<String> own = ConcurrentHashMap.newKeySet();

    AlertStates(AdminContext context) {
        this.context = context;
    }

    boolean announce(String name, boolean firing, Runnable notification) {
        if (!context.hasSchema()) {
            return announceAlone(name, firing, notification);
        }
        if (run(firing ? CLAIM_FIRING : CLAIM_RECOVERY, name) == 0) {
            return false;
        }
        boolean state = !firing;
        try {
            notification.run();
            state = firing;
        } finally {
            run(state ? FIRING : QUIET, name);
        }
        return true;
    }

    Set<String> firing() {
        return Set.copyOf(
                context.hasSchema() ? context.database().query(LIST, row -> row.getString(1), context.name()) : own);
    }

    private synchronized boolean announceAlone(String name, boolean firing, Runnable notification) {
        if (own.contains(name) == firing) {
            return false;
        }
        notification.run();
        return firing ? own.add(name) : own.remove(name);
    }

    private long run(String sql, String name) {
        Database database = context.database();
        return database.transaction(tx -> Sql.run(tx, database.sql(sql), context.name(), name));
    }
}
