package dev.afterword.internal.capture;

import dev.afterword.internal.table.Column;
import dev.afterword.internal.table.Relation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The names that people and frameworks give to the parts of an outbox table, for {@link Inspector}. Each list holds
 * regular expressions over {@linkplain Column#plain plain} names, the likeliest first.
 */
final class Guesses {
    private static final String DONE = "(processed|published|sent|dispatched|delivered|relayed|completed|done|handled)";

    static final List<String> PAYLOAD =
            List.of(".*payload.*", "serialized.*", "(event|message)?(data|body|content|json|value)", "event|message");
    static final List<String> QUEUE = List.of(
            "queue(name)?|topic(name)?", "aggregatetype", "destination|channel|routingkey|subject", "aggregate(name)?");
    static final List<String> TYPE = List.of("type", "(event|message|payload)(type|name|class)", "typename|name|kind");
    static final List<String> KEY =
            List.of("(partition|message|ordering|record|aggregate)?key", "(aggregate|entity|stream)id");
    static final List<String> TENANT = List.of("tenant(id)?");
    static final List<String> HEADERS = List.of("(message)?headers", "tracingspancontext|tracecontext");
    static final List<String> STATUS = List.of("status|state", ".*(status|state)");
    static final List<String> SENT_FLAG = List.of("(is|was|has)?" + DONE);
    static final List<String> SENT_TIME =
            List.of(".*" + DONE + ".*", "completion.*", "(publish|send|dispatch)(at|time|date)");

    /** By Afterword's word. */
    static final Map<String, List<String>> STATUSES = Map.of(
            "pending",
                    List.of(
                            "pending|new|init|initial|unsent|unpublished|unprocessed|notpublished",
                            "created|ready|queued|waiting|open|scheduled"),
            "processing",
                    List.of("processing|inprogress|inflight|sending|publishing|dispatching|claimed|locked|running"),
            "completed", List.of("completed", DONE + "|success|succeeded|finished|ok"),
            "failed", List.of("failed", "dead|error|errored|failure|deadletter"));

    /** By Afterword's name for the column of a status table. */
    static final Map<String, List<String>> OWN_COLUMNS = Map.of(
            "queue", QUEUE,
            "payload", PAYLOAD,
            "status", STATUS,
            "attempts", List.of("(attempt|retry|try)count|retries|tries"),
            "processing_started_at", List.of("(locked|claimed|started|processing|leased)at"),
            "dispatched_at", SENT_TIME,
            "failed_at", List.of("(dead|died|errored)at"),
            "error_message", List.of("(last)?error(message|text)?"),
            "created_at", List.of("(created|inserted|occurred)(at|on)?"));

    private Guesses() {}

    static Optional<Column> column(Relation table, List<String> names, Predicate<Column> fits) {
        return names.stream()
                .flatMap(name -> table.columns().values().stream()
                        .filter(column -> Column.plain(column.name()).matches(name)))
                .filter(fits)
                .findFirst();
    }

    /** The one of these words that means this status of Afterword's. */
    static Optional<String> word(String status, List<String> words) {
        return Stream.ofNullable(STATUSES.get(status))
                .flatMap(List::stream)
                .flatMap(
                        name -> words.stream().filter(word -> Column.plain(word).matches(name)))
                .findFirst();
    }
}
