package dev.afterword.internal.relay;

import static dev.afterword.internal.relay.SimulatedTime.MILLISECOND;
import static dev.afterword.internal.relay.SimulatedTime.SECOND;

import dev.afterword.Outcome;
import dev.afterword.RateLimit;
import dev.afterword.RetryPolicy;
import dev.afterword.RouteOptions;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Sender;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.InMemoryStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/**
 * One seeded schedule: writers, a few relays and a moody receiver over an in-memory store. It checks that nothing is
 * lost, keys keep their order, memory stays bounded and nothing starves.
 *
 * <p>Two schedules in three have crashes, freezes, lost replies and timeouts. The third is calm. There nothing may be
 * delivered twice either, and some receivers hang for ever, which must hold up nobody else.
 */
final class Simulation {
    private static final long TROUBLE_ENDS = 2 * SECOND;
    private static final long DEADLINE = 60 * SECOND;
    private static final Duration TIMEOUT = Duration.ofMillis(600);
    private static final byte[] SMALL = new byte[10];
    private static final byte[] MEDIUM = new byte[(int) SimulatedRelay.MEMORY / 32];
    private static final byte[] LARGE = new byte[(int) SimulatedRelay.MEMORY * 3 / 4];
    private static final String HUNG = "hung";

    private final SimulatedTime time = new SimulatedTime();
    private final RandomGenerator random;
    private final UnaryOperator<Claims> plant;
    private final InMemoryStore store;
    private final boolean calm;
    private final RouteOptions options;
    private final List<SimulatedRelay> relays = new ArrayList<>();
    private final Map<UUID, Staged> staged = new LinkedHashMap<>();
    private final Map<String, Staged> lastOfKey = new HashMap<>();
    private final List<String> violations = new ArrayList<>();
    private long unreachableUntil;

    /** {@code plant} stands between each relay and the store, and may introduce a fault. */
    Simulation(long seed, UnaryOperator<Claims> plant) {
        this.plant = plant;
        random = new SplittableRandom(seed);
        store = new InMemoryStore(time::now, 1 + random.nextInt(40));
        calm = random.nextInt(3) == 0;
        RouteOptions chosen = RouteOptions.DEFAULT
                .withRetry(new RetryPolicy(3 + random.nextInt(6), Duration.ofMillis(20), Duration.ofMillis(200)))
                .withTimeout(calm ? Duration.ofHours(1) : TIMEOUT)
                .withConcurrency((calm ? 2 : 1) + random.nextInt(8))
                .withSkipDeadLetters(random.nextBoolean());
        options = random.nextInt(8) == 0 ? chosen.withRate(RateLimit.perSecond(100)) : chosen;
    }

    /** What the writers and the receiver know of a message. */
    private static final class Staged {
        UUID id;
        Staged earlier;
        boolean hangs;
        int accepted;
    }

    /** Runs the schedule, and returns the guarantees that it saw broken. */
    List<String> run() {
        int count = 1 + random.nextInt(3);
        for (int i = 0; i < count; i++) {
            startRelay();
        }
        for (int i = random.nextInt(6); i >= 0; i--) {
            time.after(random.nextLong(TROUBLE_ENDS / 2), this::write);
            time.after(random.nextLong(TROUBLE_ENDS), calm ? this::disturb : this::strike);
        }
        if (calm) {
            stageHanging();
        }
        time.pass(TROUBLE_ENDS);
        while (time.now() < DEADLINE && !staged.values().stream().allMatch(this::isAtRest)) {
            time.pass(SECOND / 4);
        }
        checkOutcome();
        return violations;
    }

    private void startRelay() {
        var relay = new SimulatedRelay(time, random, plant.apply(store.claims(SimulatedRelay.LEASE)));
        relay.routes.put(route(relay, "orders", options));
        relay.routes.put(route(relay, "partner.*", options));
        relay.routes.put(route(relay, HUNG + ".*", options.withConcurrency(100)));
        relays.add(relay);
    }

    private OpenRoute route(SimulatedRelay relay, String name, RouteOptions with) {
        var capacity = new Capacity(1, random.nextBoolean() ? 1 : 5, random.nextInt(3), TIMEOUT);
        Sender sender = new Sender() {
            @Override
            public void send(List<Delivery> batch) {
                batch.forEach(delivery -> receive(relay, delivery));
            }

            @Override
            public Capacity capacity() {
                return capacity;
            }
        };
        return new OpenRoute(name, sender, with);
    }

    // Writers.

    private void write() {
        String queue = random.nextBoolean() ? "orders" : "partner." + random.nextInt(2);
        int keys = random.nextInt(6);
        for (int i = random.nextInt(24); i >= 0; i--) {
            int size = random.nextInt(40);
            stage(
                    queue,
                    keys == 0 ? null : "key-" + random.nextInt(keys),
                    size == 0 ? LARGE : size < 4 ? MEDIUM : SMALL);
        }
    }

    private void stageHanging() {
        stage("orders", HUNG, SMALL).hangs = true;
        stage("orders", HUNG, SMALL);
        for (int i = random.nextInt(4) == 0 ? 48 : 0; i > 0; i--) {
            stage(HUNG + "." + i % 2, null, MEDIUM).hangs = true;
        }
    }

    private Staged stage(String queue, String key, byte[] payload) {
        var message = new Staged();
        message.id = store.stage(queue, key, random.nextInt(10) == 0 ? 1 : 0, payload);
        message.earlier = key == null ? null : lastOfKey.put(queue + " " + key, message);
        staged.put(message.id, message);
        return message;
    }

    // Trouble.

    private void strike() {
        SimulatedRelay relay = relays.get(random.nextInt(relays.size()));
        switch (random.nextInt(4)) {
            case 0 -> {
                relay.crash();
                time.after(random.nextLong(SECOND / 2), this::startRelay);
            }
            case 1 -> relay.freeze(random.nextLong(2 * SimulatedRelay.LEASE.toNanos()));
            case 2 -> relay.loseMessagesFor(random.nextLong(SECOND));
            default -> disturb();
        }
    }

    /** What must not cause a duplicate: an outage of the receiver, or a route that is replaced. */
    private void disturb() {
        SimulatedRelay relay = relays.get(random.nextInt(relays.size()));
        if (random.nextBoolean()) {
            unreachableUntil = time.now() + random.nextLong(SECOND);
        } else {
            relay.after(
                    0,
                    () -> relay.routes
                            .put(route(relay, "orders", options))
                            .runners()
                            .forEach(QueueRunner::stop));
        }
    }

    // The receiver.

    private void receive(SimulatedRelay relay, Delivery delivery) {
        Staged message = staged.get(delivery.message().id());
        for (Staged earlier = message.earlier; earlier != null; earlier = earlier.earlier) {
            if (earlier.accepted == 0 && !(options.skipDeadLetters() && isDead(earlier))) {
                violations.add("order: " + delivery.message() + " started before " + earlier.id + " was delivered");
            }
        }
        Outcome outcome = answer();
        if (message.hangs && !(outcome instanceof Outcome.Unreachable)) {
            return;
        }
        int luck = random.nextInt(100);
        long takes = random.nextLong(luck < 2 ? 2 * SECOND : luck < 8 ? SECOND / 3 : 5 * MILLISECOND);
        time.after(takes, () -> {
            message.accepted += outcome instanceof Outcome.Delivered ? 1 : 0;
            relay.after(0, () -> delivery.complete(outcome));
        });
    }

    private Outcome answer() {
        if (time.now() < unreachableUntil) {
            return Outcome.unreachable("refused");
        }
        int luck = random.nextInt(100);
        if (luck == 0) {
            return Outcome.rejected("never");
        }
        return luck < 12 ? new Outcome.Retry("later", 503, null, luck < 6) : Outcome.delivered();
    }

    // The checks.

    private boolean isDead(Staged message) {
        return store.row(message.id).status == InMemoryStore.Status.FAILED;
    }

    /** Whether it is delivered, dead or hanging, or rightly waits behind such a message of its key. */
    private boolean isAtRest(Staged message) {
        for (Staged earlier = message.earlier; earlier != null; earlier = earlier.earlier) {
            if (earlier.hangs || (isDead(earlier) && !options.skipDeadLetters())) {
                return true;
            }
        }
        return message.hangs || isDead(message) || store.row(message.id).status == InMemoryStore.Status.COMPLETED;
    }

    private void checkOutcome() {
        for (Staged message : staged.values()) {
            InMemoryStore.Status status = store.row(message.id).status;
            if (status == InMemoryStore.Status.COMPLETED && message.accepted == 0) {
                violations.add("loss: " + message.id + " is recorded as delivered, but never arrived");
            }
            if (!isAtRest(message)) {
                violations.add("starvation: " + message.id + " is still " + status);
            }
            if (calm && message.accepted > 1) {
                violations.add("duplicate: " + message.id + " arrived twice with no fault");
            }
        }
        // One message may overdraw the budget, and one more may be on its way back because it did not fit.
        long bound = SimulatedRelay.MEMORY + 2L * LARGE.length;
        relays.stream()
                .filter(relay -> relay.mostBytesHeld() > bound)
                .forEach(relay -> violations.add("memory: a relay held " + relay.mostBytesHeld() + " bytes"));
    }
}
