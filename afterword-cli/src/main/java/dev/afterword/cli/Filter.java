package dev.afterword.cli;

import dev.afterword.admin.Selection;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that select messages. */
final class Filter {
    @Option(names = "--queue", paramLabel = "QUEUE", description = "Of this queue.")
    @Nullable
    String queue;

    @Option(names = "--tenant", paramLabel = "TENANT", description = "Of this tenant.")
    @Nullable
    String tenant;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            converter = Arguments.PastTime.class,
            description =
                    "That died, were sent or (for cancel) were staged from this time, such as 2027-01-31T14:30Z or 2h.")
    @Nullable
    Instant since;

    @Option(
            names = "--until",
            paramLabel = "TIME",
            converter = Arguments.PastTime.class,
            description = "Likewise, before this time.")
    @Nullable
    Instant until;

    @Option(
            names = "--cause",
            paramLabel = "CAUSE",
            description = "With this cause, such as 500, as `dead --causes` names it.")
    @Nullable
    String cause;

    Selection narrow(Selection all) {
        return all.inQueue(queue).ofTenant(tenant).between(since, until).withCause(cause);
    }

    /** For a change, which must name its ids or its queue. */
    Selection narrow(Selection all, List<UUID> ids) {
        if (ids.isEmpty() && queue == null) {
            throw new IllegalArgumentException("Name the messages: give their ids, or --queue");
        }
        return narrow(ids.isEmpty() ? all : all.withIds(ids));
    }
}
