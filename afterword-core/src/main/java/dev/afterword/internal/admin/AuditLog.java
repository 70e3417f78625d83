package dev.afterword.internal.admin;

import dev.afterword.AfterwordException;
import dev.afterword.RateLimit;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Admin.Action;
import dev.afterword.internal.db.Sql;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records what operators did, and how far each long action got. Without Afterword's schema there is no table for it,
 * and the program's log is the only record.
 */
public record AuditLog(AdminContext context, String operator) {
    private static final Logger LOG = LoggerFactory.getLogger(Admin.class);
    private static final String INSERT = """
            insert into afterword.action (store, operator, action, target, state, reported_at)
            values (?, ?, ?, ?, ?, now()) returning id
            """;
    private static final String REPORT = """
            begin isolation level read committed;
            update afterword.action set messages = ?, state = ?, reported_at = now() where id = ? returning stop_requested;
            commit
            """;
    private static final String STOP = """
            begin isolation level read committed;
            update afterword.action set stop_requested = true where store = ? and id = ? and state = 'running' returning id;
            commit
            """;
    // A running action reports after each step, and every second while it waits for its rate limit.
    private static final String LIST = """
            select id, at, operator, action, target, messages,
                case when state = 'running' and reported_at < now() - interval '30 seconds' then 'cut_off' else state end as state
            from afterword.action where store = ? and id < ? order by id desc limit ?
            """;

    /** Records an action that is done in one step. */
    public void note(String action, String target) {
        insert(action, target, Action.State.FINISHED);
    }

    /** Runs long work. It is recorded before it begins, so that an action whose process dies is known too. */
    public <R> R run(
            String action,
            String target,
            @Nullable RateLimit rate,
            LongConsumer progress,
            Function<StepRunner, R> work) {
        Long id = insert(action, target, Action.State.RUNNING);
        var runner = new StepRunner(rate, progress, done -> id != null && report(id, done, Action.State.RUNNING));
        var end = Action.State.FAILED;
        try {
            R result = work.apply(runner);
            end = runner.stopped() ? Action.State.STOPPED : Action.State.FINISHED;
            return result;
        } finally {
            if (id != null) {
                end(id, runner.done(), end);
            }
        }
    }

    /** False if there is no such running action. */
    boolean stop(long id) {
        context.requireSchema("Stopping an action");
        return !context.database().query(STOP, row -> true, context.name(), id).isEmpty();
    }

    List<Action> list(long before, int limit) {
        context.requireSchema("The audit log");
        return context.database()
                .query(
                        LIST,
                        row -> new Action(
                                row.getLong("id"),
                                Sql.instant(row, "at"),
                                row.getString("operator"),
                                row.getString("action"),
                                row.getString("target"),
                                row.getLong("messages"),
                                Action.State.valueOf(row.getString("state").toUpperCase(Locale.ROOT))),
                        context.name(),
                        before,
                        limit);
    }

    private @Nullable Long insert(String action, String target, Action.State state) {
        if (!context.hasSchema()) {
            LOG.info("{}: {} {}", operator, action, Texts.clean(target, Limits.ERROR_CHARACTERS));
            return null;
        }
        return context.database()
                .query(INSERT, row -> row.getLong(1), context.name(), operator, action, target, state.toString())
                .get(0);
    }

    /** Returns whether someone has asked the action to stop. */
    private boolean report(long id, long done, Action.State state) {
        return context.database()
                .query(REPORT, row -> row.getBoolean(1), done, state.toString(), id)
                .contains(true);
    }

    // An interrupt is how work is stopped, and a pool gives an interrupted thread no connection.
    private void end(long id, long done, Action.State state) {
        boolean interrupted = Thread.interrupted();
        try {
            report(id, done, state);
        } catch (AfterwordException e) {
            LOG.warn("The end of action {} was not recorded, so it will read as cut off: {}", id, e.getMessage());
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
