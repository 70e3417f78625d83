package dev.afterword.internal.admin;

import dev.afterword.admin.AlertLog;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.db.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Keeps one receiver's alerts in the database, where all the watchers that post to it agree on them. */
record SharedAlertLog(Database database, String store, String receiver) implements AlertLog {
    /** A new alert counts as watched for this long, by when its watcher has said for how long it really is. */
    static final Duration FIRST_WATCH = Duration.ofSeconds(30);

    // Alerts that fired under schema version 1 have no receiver yet.
    private static final String FIRING = """
            begin isolation level read committed;
            update afterword.alert set receiver = ? where store = ? and receiver = '';
            select name, watched_until > now() from afterword.alert where store = ? and receiver = ?;
            commit
            """;
    private static final String WATCH = """
            begin isolation level read committed;
            update afterword.alert set watched_until = now() + ?::interval
            where store = ? and receiver = ? and name = any (?::text[]);
            commit
            """;
    private static final String CHANGE = """
            begin isolation level read committed;
            with given (store, receiver, name, body) as (values (?::text, ?::text, ?::text, ?::text)), changed as (%s)
            insert into afterword.alert_notice (store, receiver, body)
            select store, receiver, body from given, changed where body <> '';
            delete from afterword.alert_notice where at < now() - ?::interval;
            commit
            """;
    private static final String FIRE = CHANGE.formatted("""
            insert into afterword.alert (store, receiver, name, watched_until)
            select store, receiver, name, now() + interval '%s seconds' from given on conflict do nothing returning 1
            """.formatted(FIRST_WATCH.toSeconds()));
    private static final String RESOLVE = CHANGE.formatted("""
            delete from afterword.alert where (store, receiver, name) in (select store, receiver, name from given) returning 1
            """);
    // The claim runs out, so a sender that dies leaves the notice to another.
    private static final String CLAIM = """
            begin isolation level read committed;
            update afterword.alert_notice set next_try_at = now() + interval '1 minute'
            where position = (select min(position) from afterword.alert_notice where store = ? and receiver = ?)
                and next_try_at <= now()
            returning id, at, body;
            commit
            """;
    private static final String POSTPONE = """
            update afterword.alert_notice set next_try_at = now() + least(now() - at, interval '1 minute') where id = ?::uuid
            """;
    private static final String SENT = "delete from afterword.alert_notice where id = ?::uuid";

    @Override
    public Map<String, Boolean> firing() {
        return database
                .query(FIRING, row -> Map.entry(row.getString(1), row.getBoolean(2)), receiver, store, store, receiver)
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public void watch(Set<String> names, Duration span) {
        if (!names.isEmpty()) {
            database.run(WATCH, span, store, receiver, names.toArray(String[]::new));
        }
    }

    @Override
    public void set(String name, boolean firing, String body) {
        database.run(firing ? FIRE : RESOLVE, store, receiver, name, body, NOTICES_KEPT);
    }

    @Override
    public boolean sendNext(Consumer<Notice> sender) {
        List<Notice> claimed = database.query(
                CLAIM,
                row -> new Notice(row.getObject("id", UUID.class), Sql.instant(row, "at"), row.getString("body")),
                store,
                receiver);
        for (Notice notice : claimed) {
            boolean sent = false;
            try {
                sender.accept(notice);
                sent = true;
            } finally {
                database.run(sent ? SENT : POSTPONE, notice.id());
            }
        }
        return !claimed.isEmpty();
    }
}
