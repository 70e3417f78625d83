package dev.afterword.internal.admin;

import dev.afterword.admin.AlertLog;
import dev.afterword.admin.Monitor;
import dev.afterword.admin.Status;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Implements {@link Monitor} for any store, in Afterword's schema where that is installed and else in memory. */
final class DefaultMonitor implements Monitor {
    private static final String END_SESSION = """
            with expired as (delete from afterword.ended_session where expires_at < now() - interval '1 day')
            insert into afterword.ended_session values (?::uuid, ?) on conflict do nothing
            """;
    private static final String SESSION_ENDED = "select true from afterword.ended_session where id = ?::uuid";

    private final AdminContext context;
    private final Samples samples;
    private final Map<String, AlertLog> localAlerts = new ConcurrentHashMap<>();
    private final Map<UUID, Instant> endedHere = new ConcurrentHashMap<>();

    DefaultMonitor(AdminContext context) {
        this.context = context;
        samples = new Samples(context);
    }

    @Override
    public void remember(Status status) {
        samples.remember(status);
    }

    @Override
    public List<Sample> history(@Nullable String queue, Duration span) {
        Limits.checkKey("queue name", queue);
        check();
        return samples.read(queue, Limits.checkPositive("The span", span));
    }

    @Override
    public AlertLog alerts(String receiver) {
        Limits.checkKey("receiver's name", receiver);
        check();
        return context.hasSchema()
                ? new SharedAlertLog(context.database(), context.name(), receiver)
                : localAlerts.computeIfAbsent(receiver, absent -> new LocalAlertLog());
    }

    @Override
    public void endSession(UUID id, Instant expiresAt) {
        // In memory first, so that the session ends here even while the database is down.
        endedHere.values().removeIf(Instant.now()::isAfter);
        endedHere.put(id, expiresAt);
        if (context.hasSchema()) {
            context.database().run(END_SESSION, id, expiresAt);
        }
    }

    @Override
    public boolean sessionEnded(UUID id) {
        check();
        return endedHere.containsKey(id)
                || (context.hasSchema()
                        && !context.database()
                                .query(SESSION_ENDED, row -> true, id)
                                .isEmpty());
    }

    @Override
    public void check() {
        context.messages().check();
    }
}
