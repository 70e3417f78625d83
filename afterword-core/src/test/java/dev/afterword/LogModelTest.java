package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.LogModel.Entry;
import dev.afterword.LogModel.Sent;
import dev.afterword.LogModel.State;
import dev.afterword.admin.Admin;
import dev.afterword.admin.Erasure;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.log.LogStore;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Interleaves all that writers, relays and operators do to the log, and holds each answer and each claim against
 * {@link LogModel}. {@code -Dafterword.model.seeds=50} runs more seeds.
 */
class LogModelTest {
    private static final int STEPS = 250;
    private static final Duration HOUR = Duration.ofHours(1);
    private static final List<String> QUEUES = List.of("a", "b", "c");
    private static final List<String> TOPICS = List.of("paid", "packed", "shipped");

    @RegisterExtension
    final Fixture f = new Fixture();

    private final Admin admin = f.outbox.admin();
    private final Database database = new Database(f.db.dataSource(), Database.DEFAULT_SCHEMA);
    private final Claims relay = new LogStore(database).claims(database, HOUR);
    private final LogModel model = new LogModel();
    private final List<Claim> leased = new ArrayList<>();
    private Random random;
    private int delivered;

    static LongStream seeds() {
        return LongStream.rangeClosed(1, Long.getLong("afterword.model.seeds", 3));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void eachQueueGetsWhatTheModelSays(long seed) {
        random = new Random(seed);
        List<Runnable> common = List.of(this::write, this::write, () -> claim(1 + random.nextInt(8)), this::settle);
        List<Runnable> rare = List.of(
                this::subscribe,
                this::unsubscribe,
                this::withdraw,
                this::cancel,
                this::hasten,
                this::replay,
                this::replay,
                this::discard,
                this::erase,
                this::prune,
                this::retireSegment,
                this::seal);
        subscribe();
        for (int step = 1; step <= STEPS; step++) {
            pick(random.nextInt(5) < 3 ? common : rare).run();
            if (step % 50 == 0) {
                drain();
            }
        }

        assertThat(delivered).isGreaterThan(20);
        assertThat(f.db.column("select id || ' ' || coalesce(queue, 'null') from afterword.messages"))
                .containsExactlyInAnyOrderElementsOf(model.entries.stream()
                        .map(entry -> entry.message.id() + " " + entry.queue)
                        .toList());
    }

    private void write() {
        boolean published = random.nextInt(3) > 0;
        String name = pick(published ? TOPICS : QUEUES);
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            String key = oneOf(null, null, "k", "k", "l");
            String tenant = oneOf(null, "acme", "zeta");
            String replaceKey = oneOf(null, null, null, "r");
            boolean delayed = key == null && random.nextBoolean();
            Draft draft = published
                    ? Topic.of(name, Integer.class).message(0)
                    : OutboxQueue.of(name, Integer.class).message(0);
            draft = key == null ? draft.withPriority(random.nextInt(2)) : draft.withKey(key);
            draft = tenant == null ? draft : draft.withTenant(tenant);
            draft = delayed ? draft.withDelay(HOUR.plusMinutes(random.nextInt(9))) : draft;
            Draft whole = replaceKey == null ? draft : draft.withReplaceKey(replaceKey);
            Sent earlier = replaceKey == null ? null : model.replaceable.get(name);
            if (earlier != null) {
                sealIfUnrouted(earlier);
                model.withdraw(earlier);
            }
            UUID id =
                    f.outbox.fromTransaction(tx -> published ? f.outbox.publish(tx, whole) : f.outbox.stage(tx, whole));
            var message = new Sent(id, published ? null : name, published ? name : null, tenant, key, delayed);
            model.add(message);
            if (replaceKey != null) {
                model.replaceable.put(name, message);
            }
        }
    }

    private void subscribe() {
        Subscription subscription = Subscription.of(pick(QUEUES), oneOf("paid", "pa*", "shipped", "*"));
        subscription = random.nextInt(3) == 0 ? subscription.withTenant("acme") : subscription;
        if (model.subscriptions.contains(subscription)) {
            return;
        }
        boolean catchesUp = random.nextBoolean();
        assertThat(f.outbox.subscribe(catchesUp ? subscription.withSince(Instant.EPOCH) : subscription))
                .isTrue();
        model.subscriptions.add(subscription);
        if (catchesUp) {
            model.catchUp(subscription);
            keepHouse();
        }
    }

    private void unsubscribe() {
        withOneOf(model.subscriptions, subscription -> {
            assertThat(f.outbox.unsubscribe(subscription)).isTrue();
            model.subscriptions.remove(subscription);
        });
    }

    private void withdraw() {
        withOneOf(model.messages.subList(Math.max(0, model.messages.size() - 12), model.messages.size()), message -> {
            sealIfUnrouted(message);
            boolean inTime = f.outbox.fromTransaction(tx -> f.outbox.cancel(tx, message.id()));
            assertThat(inTime).as("cancel of %s", model.of(message)).isEqualTo(model.withdraw(message));
        });
    }

    /** Whether a message with no subscriber can be withdrawn depends on sealing, which the model does not know. */
    private void sealIfUnrouted(Sent message) {
        if (model.of(message).stream().anyMatch(entry -> entry.queue == null)) {
            seal();
        }
    }

    private void cancel() {
        withOneOf(in(State.WAITING), entry -> {
            assertThat(admin.cancel(only(Selection.waitingMessages(), entry)).messages())
                    .isOne();
            entry.state = State.CANCELLED;
        });
    }

    private void hasten() {
        String queue = pick(QUEUES);
        admin.hasten(queue, true, false);
        model.where(entry -> queue.equals(entry.queue)).forEach(entry -> entry.delayed = false);
    }

    private void replay() {
        boolean dead = random.nextInt(3) > 0;
        boolean asNew = random.nextBoolean();
        withOneOf(in(dead ? State.DEAD : State.DELIVERED), entry -> {
            Selection selection = only(dead ? Selection.deadLetters() : Selection.sentMessages(), entry);
            Admin.Result result = admin.replay(selection, Replay.DEFAULT.asNew(asNew));
            assertThat(result.messages()).as("replay of %s", entry).isOne();
            Sent old = entry.message;
            Sent message = asNew ? new Sent(newestId(), entry.queue, null, old.tenant(), old.key(), false) : old;
            var again = new Entry(message, entry.queue);
            again.delayed = false;
            if (dead) {
                again.newer = entry.newer;
                again.original = entry.original;
            }
            // A dead letter keeps its place in its key's line, and a delivered message goes to the end.
            model.entries.add(dead ? model.entries.indexOf(entry) : model.entries.size(), again);
            if (asNew) {
                model.messages.add(message);
                entry.state = dead ? State.DISCARDED : entry.state;
            } else {
                model.entries.remove(entry);
            }
        });
    }

    private UUID newestId() {
        return (UUID) f.db.column("select id from afterword.retained order by abs(seq) desc limit 1")
                .get(0);
    }

    private void discard() {
        withOneOf(in(State.DEAD), entry -> {
            assertThat(admin.discard(only(Selection.deadLetters(), entry)).messages())
                    .isOne();
            entry.state = State.DISCARDED;
        });
    }

    private void erase() {
        String tenant = oneOf("acme", "zeta");
        String queue = oneOf(null, pick(QUEUES));
        admin.erase(
                queue == null
                        ? Erasure.ofTenant(tenant)
                        : Erasure.ofTenant(tenant).inQueue(queue));
        model.entries.removeIf(
                entry -> tenant.equals(entry.message.tenant()) && (queue == null || queue.equals(entry.queue)));
        assertThat(f.db.count(
                        "select count(*) from afterword.retained where tenant = ? and coalesce(queue = ?, ?)",
                        tenant,
                        queue,
                        queue == null))
                .isZero();
    }

    private void prune() {
        keepHouse();
        admin.prune(Duration.ZERO, null);
        model.prune();
    }

    private void retireSegment() {
        long segment = f.db.count("select afterword.current_segment()");
        f.db.execute("select afterword.close_segment(?::integer)", segment);
        f.db.execute("select afterword.carry_survivors(?::integer, 1000)", segment);
        f.db.execute("select afterword.truncate_segment(?::integer)", segment);
    }

    private void seal() {
        boolean done = false;
        while (!done) {
            done = f.db.column("select afterword.seal_all()").contains(true);
        }
    }

    private void keepHouse() {
        seal();
        f.db.execute("select afterword.apply_withdrawals(1000)");
        f.db.execute("select afterword.tend_subscriptions(1000000)");
    }

    /** Returns whether there may be more to claim. */
    private boolean claim(int most) {
        relay.lookEverywhereNext();
        var wants = QUEUES.stream()
                .map(queue -> new ClaimRequest.Want(queue, most, 1 << 20, RouteOptions.DEFAULT))
                .toList();
        var result = relay.claim(new ClaimRequest(wants, 1000, 8 << 20, true, Duration.ZERO));
        for (Claim claim : result.claims()) {
            var earlier = new ArrayList<Entry>();
            for (Claim.Item item : claim.items()) {
                Entry entry = entryOf(claim, item);
                assertThat(entry)
                        .as("%s in %s", item.message().id(), claim.queue())
                        .isNotNull();
                assertThat(entry).matches(it -> it.state == State.WAITING && !it.delayed, "due");
                assertThat(model.ahead(entry)).as("ahead of %s", entry).isSubsetOf(earlier);
                entry.state = State.LEASED;
                earlier.add(entry);
            }
            leased.add(claim);
        }
        return result.more() || result.nextDue().containsValue(Duration.ZERO);
    }

    /** Ends a claim as a relay may: once a message of a key fails, the rest of that key waits behind it. */
    private void settle() {
        withOneOf(leased, claim -> {
            leased.remove(claim);
            var sent = new ArrayList<Claim.Item>();
            var moves = new ArrayList<Settlement.Move>();
            var failedKeys = new HashSet<String>();
            Map<String, List<Claim.Item>> behind = new HashMap<>();
            boolean returned = random.nextInt(8) == 0;
            for (Claim.Item item : claim.items()) {
                String key = item.message().key();
                int luck = random.nextInt(10);
                State state = State.WAITING;
                if (key != null && failedKeys.contains(key)) {
                    behind.computeIfAbsent(key, unused -> new ArrayList<>()).add(item);
                } else if (!returned && luck < 2) {
                    moves.add(new Settlement.Failed(item, luck == 0 ? null : Duration.ZERO, 503, "busy", false));
                    failedKeys.add(key);
                    state = luck == 0 ? State.DEAD : state;
                } else if (!returned) {
                    sent.add(item);
                    delivered++;
                    state = State.DELIVERED;
                }
                Entry entry = entryOf(claim, item);
                if (entry != null && entry.state == State.LEASED) {
                    entry.state = state;
                }
            }
            behind.values().forEach(items -> moves.add(new Settlement.Behind(items)));
            if (returned) {
                moves.add(new Settlement.Returned(claim.items()));
            }
            relay.settle(List.of(new Settlement(claim, sent, moves)));
        });
    }

    /** Afterwards only a delay or a dead letter of its key may keep a message waiting. */
    private void drain() {
        do {
            while (!leased.isEmpty()) {
                settle();
            }
        } while (claim(50) || !leased.isEmpty());
        assertThat(in(State.WAITING)).allMatch(entry -> entry.delayed || model.hasDeadLetterOfItsKey(entry));
    }

    /** Null if the queue has no such message, as after an erasure. */
    private Entry entryOf(Claim claim, Claim.Item item) {
        return model
                .where(entry -> claim.queue().equals(entry.queue)
                        && entry.message.id().equals(item.message().id()))
                .stream()
                .findFirst()
                .orElse(null);
    }

    private List<Entry> in(State state) {
        return model.where(entry -> entry.queue != null && entry.state == state);
    }

    private static Selection only(Selection kind, Entry entry) {
        return kind.withId(entry.message.id()).inQueue(entry.queue);
    }

    private <T> void withOneOf(List<T> choices, Consumer<T> action) {
        if (!choices.isEmpty()) {
            action.accept(pick(choices));
        }
    }

    private String oneOf(String... choices) {
        return pick(Arrays.asList(choices));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
