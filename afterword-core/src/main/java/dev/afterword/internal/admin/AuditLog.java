package dev.afterword.internal.admin;

import dev.afterword.admin.Admin;
import dev.afterword.internal.db.Sql;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.util.List;
import java.util.function.LongConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The record of what operators did. Without Afterword's schema, the log output is the only record. */
record AuditLog(AdminContext context, String operator) {
    private static final Logger LOG = LoggerFactory.getLogger(Admin.class);
    private static final String BEGIN = """
            insert into afterword.action (store, operator, action, target) values (?, ?, ?, ?) returning id
            """;
    private static final String COUNT = "update afterword.action set messages = ? where id = ?";
    private static final String LIST = "select * from afterword.action where store = ? order by id desc limit ?";

    /** Records the action before it is done, so that one cut short is known too. Give the result the running count. */
    LongConsumer begin(String action, String target) {
        if (!context.hasSchema()) {
            LOG.info("{}: {} {}", operator, action, Texts.clean(target, Limits.ERROR_CHARACTERS));
            return done -> {};
        }
        long id = context.database()
                .query(BEGIN, row -> row.getLong(1), context.name(), operator, action, target)
                .get(0);
        return done -> context.database().run(COUNT, done, id);
    }

    void note(String action, String target) {
        begin(action, target).accept(0);
    }

    List<Admin.Action> list(int limit) {
        context.requireSchema("The record of replays and discards");
        return context.database()
                .query(
                        LIST,
                        row -> new Admin.Action(
                                Sql.instant(row, "at"),
                                row.getString("operator"),
                                row.getString("action"),
                                row.getString("target"),
                                row.getLong("messages")),
                        context.name(),
                        limit);
    }
}
