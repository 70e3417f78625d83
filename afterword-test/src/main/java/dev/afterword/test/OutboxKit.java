package dev.afterword.test;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.afterword.Handler;
import dev.afterword.Inbox;
import dev.afterword.JsonCodec;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Relay;
import dev.afterword.Route;
import dev.afterword.Schedule;
import dev.afterword.Subscription;
import dev.afterword.Topic;
import dev.afterword.admin.StoredMessage;
import dev.afterword.support.LateStaging;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/**
 * Gives each test an empty outbox and inbox, and delivers only when told to. Hold it in a field marked
 * {@code @RegisterExtension}: an instance field has a new embedded database for each test, and a static field one for
 * the class. One test at a time may use a kit.
 */
public final class OutboxKit
        implements BeforeAllCallback,
                BeforeEachCallback,
                BeforeTestExecutionCallback,
                AfterEachCallback,
                AfterAllCallback {
    private final KitDatabase database;
    private final Map<String, Route> routes = new LinkedHashMap<>();
    private final Map<String, Schedule> schedules = new LinkedHashMap<>();
    private final KitClock clock = new KitClock();
    private KitSchema schema;
    private JsonCodec json = JsonCodec.standard();
    private @Nullable Supplier<Relay.Builder> relays;
    private int openClasses;
    private boolean inTest;
    private final Queue<RuntimeException> stagedTooLate = new ConcurrentLinkedQueue<>();
    private Runnable stopWatching = () -> {};

    private OutboxKit(KitDatabase database) {
        this.database = database;
        schema = new KitSchema(database, "afterword", null);
    }

    /** A new database on a real PostgreSQL, which starts once for each JVM. */
    public static OutboxKit embedded() {
        return new OutboxKit(KitDatabase.embedded());
    }

    /** Your database. Afterword's schema is made anew for each test, unless it holds data that no test made. */
    public static OutboxKit on(DataSource source) {
        return new OutboxKit(KitDatabase.of(source));
    }

    /** The schema of Afterword's tables, {@code afterword} by default. Set it where the kit is made. */
    public OutboxKit schema(String name) {
        Outbox.builder(dataSource()).schema(name);
        schema = new KitSchema(database, name, schema.ownTable());
        return this;
    }

    /**
     * Works on an outbox table of your own, named as in SQL. You create it; the kit empties it before each test, unless
     * it holds rows that no test made. Set it where the kit is made.
     */
    public OutboxKit table(String name) {
        Outbox.builder(dataSource()).table(name);
        schema = new KitSchema(database, schema.name(), name);
        return this;
    }

    /** How typed payloads are written and read; {@link JsonCodec#standard} by default. */
    public OutboxKit json(JsonCodec codec) {
        json = requireNonNull(codec, "The JSON codec is null");
        return this;
    }

    /** Adds a route, or replaces the one of its name. */
    public OutboxKit route(Route route) {
        routes.put(route.name(), route);
        subscribe();
        return this;
    }

    public <T> OutboxKit route(OutboxQueue<T> queue, Handler<T> handler) {
        return route(Route.to(queue, handler));
    }

    /** Adds a schedule, or replaces the one of its name. It ticks only in {@link #advance}. */
    public OutboxKit schedule(Schedule schedule) {
        schedules.put(schedule.name(), schedule);
        return this;
    }

    /** Sets the time from which {@link #advance} counts ticks in this test. By default that is when the test began. */
    public OutboxKit startSchedulesAt(Instant time) {
        clock.set(requireNonNull(time, "The time is null"));
        return this;
    }

    /** Delivers with your application's own relay settings and routes. It must return a new builder each time. */
    public OutboxKit relay(Supplier<Relay.Builder> builders) {
        relays = requireNonNull(builders, "The supplier of relays is null");
        subscribe();
        return this;
    }

    // A queue gets only what is published after it has subscribed, so that cannot wait for the first delivery.
    private void subscribe() {
        if (!inTest) {
            return;
        }
        var known = new ArrayList<>(routes.values());
        try {
            Optional.ofNullable(relays)
                    .ifPresent(supplier -> known.addAll(supplier.get().routes()));
        } catch (RuntimeException notReady) {
            // The supplier may need what the test has yet to set up. A lasting failure is thrown at the first delivery.
            LoggerFactory.getLogger(OutboxKit.class).debug("The application's routes are not available yet", notReady);
        }
        for (Route route : known) {
            route.topics().forEach(topic -> outbox().subscribe(Subscription.of(route.name(), topic)));
        }
    }

    public DataSource dataSource() {
        return database.source();
    }

    /** The JDBC URL of the embedded database, with its user. */
    public String url() {
        return database.url();
    }

    public Outbox outbox() {
        Outbox.Builder outbox =
                Outbox.builder(dataSource()).schema(schema.name()).json(json);
        Optional.ofNullable(schema.ownTable()).ifPresent(outbox::table);
        return outbox.build();
    }

    public Inbox inbox() {
        return Inbox.builder(dataSource()).schema(schema.name()).build();
    }

    /** Runs and commits SQL, and returns the first column of its rows as text, if it has any. */
    public List<String> sql(String sql, Object... parameters) {
        return database.run(sql, row -> row.getString(1), parameters);
    }

    /** What committed transactions have staged in this queue, delivered or not, in staging order. */
    public <T> List<Staged<T>> staged(OutboxQueue<T> queue) {
        return schema.messages(queue.name(), decoder(queue.type()));
    }

    /** What committed transactions have published to this topic, in order, each once however many queues subscribe. */
    public <T> List<Published<T>> published(Topic<T> topic) {
        return schema.published(topic.name(), decoder(topic.type()));
    }

    private <T> Function<byte[], T> decoder(Class<T> type) {
        return bytes -> type.cast(type == byte[].class ? bytes : json.decode(bytes, type));
    }

    /** Asserts that the queue has exactly these payloads, in this order, apart from those cancelled or replaced. */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    public final <T> void assertStaged(OutboxQueue<T> queue, T... payloads) {
        assertPayloads(
                payloads,
                staged(queue).stream().filter(OutboxKit::stands).map(Staged::payload),
                "staged in " + queue.name());
    }

    /** Asserts that exactly these payloads were published to the topic, in this order. */
    @SafeVarargs
    @SuppressWarnings("varargs") // the array is only read
    public final <T> void assertPublished(Topic<T> topic, T... payloads) {
        assertPayloads(payloads, published(topic).stream().map(Published::payload), "published to " + topic.name());
    }

    private static <T> void assertPayloads(T[] expected, Stream<T> actual, String where) {
        assertEquals(
                Stream.of(expected).map(OutboxKit::comparable).toList(),
                actual.map(OutboxKit::comparable).toList(),
                "The payloads " + where);
    }

    private static boolean stands(Staged<?> message) {
        return message.status() != StoredMessage.State.CANCELLED;
    }

    private static Object comparable(Object payload) {
        return payload instanceof byte[] bytes ? new String(bytes, ISO_8859_1) : payload;
    }

    /** Asserts that nothing was staged or published. */
    public void assertNothingStaged() {
        assertEquals(
                List.of(),
                schema.messages("", bytes -> bytes).stream()
                        .filter(OutboxKit::stands)
                        .map(Staged::queue)
                        .toList(),
                "The queues of the staged messages");
    }

    /** Delivers what is due now. Delays and retries keep waiting. */
    public Relay.Drained deliverDue() {
        return deliveries().due();
    }

    /**
     * Lets this much time pass in the outbox, without waiting. It delivers what is due now, and then each delayed message,
     * retry and tick of a schedule that falls into the span, in order. The clocks that your own code reads do not move.
     */
    public Relay.Drained advance(Duration span) {
        return clock.advance(Limits.checkPositive("The span", span), outbox(), schema, deliveries());
    }

    /** Ends every delay and backoff, and delivers what is then due: one more attempt at each waiting message. */
    public Relay.Drained deliverNext() {
        return deliveries().next();
    }

    /** Delivers, skipping every delay and backoff, until each message that has a route is sent or a dead letter. */
    public Relay.Drained deliverAll() {
        return deliveries().all();
    }

    /**
     * The process dies after the commit, before it replies or sends. So the caller repeats the action, which may refuse
     * by throwing, and a new relay delivers. The check should find the effect once.
     */
    public void crashAfterCommit(Step action, Step check) throws Exception {
        drills().crashAfterCommit(action, check);
    }

    /**
     * The relay dies after sending and before recording that. Each message that the action leads to is delivered, then
     * delivered again with the same id, as a replay. The check should find the effect once.
     */
    public void deliverTwice(Step action, Step check) throws Exception {
        drills().deliverTwice(action, check);
    }

    /**
     * The receiver fails through the whole retry schedule, recovers, and the dead letters are replayed. The check should
     * find the effect once.
     *
     * @param failing told true to make your receiver fail, and false to mend it
     */
    public void failThenReplay(Step action, Consumer<Boolean> failing, Step check) throws Exception {
        drills().failThenReplay(action, failing, check);
    }

    private Drills drills() {
        return new Drills(deliveries(), schema);
    }

    private Deliveries deliveries() {
        return new Deliveries(outbox().admin(), () -> {
            Relay.Builder relay = relays == null ? outbox().relay() : relays.get();
            routes.values().forEach(relay::route);
            schedules.values().forEach(relay::schedule);
            return relay;
        });
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        openClasses++;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        schema.reset();
        inTest = true;
        subscribe();
        clock.set(Instant.now());
        stagedTooLate.clear();
        stopWatching.run();
        stopWatching = LateStaging.watch(stagedTooLate::add);
    }

    @Override
    public void beforeTestExecution(ExtensionContext context) {
        subscribe();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        inTest = false;
        if (openClasses == 0) {
            database.close();
        }
        stopWatching.run();
        if (!stagedTooLate.isEmpty()) {
            throw new AssertionError(
                    "A message was lost: it was staged after its transaction had ended. The cause shows where.",
                    stagedTooLate.peek());
        }
    }

    @Override
    public void afterAll(ExtensionContext context) {
        openClasses--;
        database.release();
    }
}
