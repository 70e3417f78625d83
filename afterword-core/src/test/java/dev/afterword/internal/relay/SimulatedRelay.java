package dev.afterword.internal.relay;

import static dev.afterword.internal.relay.SimulatedTime.MILLISECOND;

import dev.afterword.AfterwordException;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import dev.afterword.internal.store.SharedState;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A relay's real claimer, settler and runners, with simulated events in place of {@link Engine}'s threads. It can
 * crash and freeze, and its calls to the store take time and can be lost in either direction.
 */
final class SimulatedRelay implements Claims {
    static final Duration LEASE = Duration.ofSeconds(1);
    static final long MEMORY = 256 << 10;

    private static final Settings SETTINGS =
            new Settings(LEASE, Duration.ZERO, Duration.ofSeconds(2), MEMORY, false, null, null);
    /** A relay that acts alone never calls it. */
    private static final SharedState UNUSED = new SharedState(new Database(new PGSimpleDataSource(), "unused"));

    final Routes routes;

    private final SimulatedTime time;
    private final RandomGenerator random;
    private final Claims store;
    private final Context context;
    private final Loop claiming = new Loop(this::claimStep);
    private final Loop settling = new Loop(this::settleStep);
    private final Claimer claimer;
    private final Settler settler;
    private final PollSchedule schedule;
    /** The payload bytes under each claim that it has received and not yet settled. */
    private final Map<UUID, Long> held = new HashMap<>();

    private boolean crashed;
    private long frozenUntil;
    private long lossyUntil;
    private long mostBytesHeld;

    SimulatedRelay(SimulatedTime time, RandomGenerator random, Claims store) {
        this.time = time;
        this.random = random;
        this.store = store;
        // System.nanoTime starts anywhere, and may overflow.
        long origin = random.nextBoolean() ? random.nextLong() : Long.MAX_VALUE - time.now() - 500 * MILLISECOND;
        context = new Context(
                SETTINGS,
                new Events(List.of()),
                () -> origin + time.now(),
                random,
                worker -> after(random.nextLong(MILLISECOND), worker),
                (task, delay) -> after(delay, task),
                new MemoryBudget(MEMORY),
                new CopyOnWriteArraySet<>(),
                claiming::wake,
                settling::wake);
        routes = new Routes(context);
        claimer = new Claimer(context, this, routes, new Coordinator(context, UNUSED, () -> "simulated"));
        settler = new Settler(context, this);
        schedule = new PollSchedule(SETTINGS.pollInterval(), false, context.now());
        claiming.wake();
    }

    /** Runs work in this relay's process: late if that is frozen, and never if it has crashed. */
    void after(long delay, Runnable work) {
        time.after(delay, () -> {
            if (time.now() < frozenUntil) {
                after(frozenUntil - time.now(), work);
            } else if (!crashed) {
                work.run();
            }
        });
    }

    void crash() {
        crashed = true;
    }

    void freeze(long nanos) {
        frozenUntil = time.now() + nanos;
    }

    void loseMessagesFor(long nanos) {
        lossyUntil = time.now() + nanos;
    }

    long mostBytesHeld() {
        return mostBytesHeld;
    }

    private long claimStep() {
        if (settling.failing) {
            return SETTINGS.pollInterval().toNanos() / 5;
        }
        long began = context.now();
        PollSchedule.Next next = schedule.after(claimer.pass(), false, began, context.now());
        return next.pause() + next.sleep();
    }

    private long settleStep() {
        settler.settle();
        return Duration.ofMinutes(1).toNanos();
    }

    @Override
    public ClaimResult claim(ClaimRequest request) {
        ClaimResult result = call(() -> store.claim(request));
        result.claims().forEach(claim -> held.put(claim.id(), bytes(claim.items())));
        mostBytesHeld = Math.max(
                mostBytesHeld, held.values().stream().mapToLong(bytes -> bytes).sum());
        return result;
    }

    @Override
    public Set<UUID> settle(List<Settlement> settlements) {
        Set<UUID> lost = call(() -> store.settle(settlements));
        for (Settlement settlement : settlements) {
            held.merge(settlement.claim().id(), -bytes(settlement.delivered()), Long::sum);
            for (Settlement.Move move : settlement.moves()) {
                held.merge(settlement.claim().id(), -bytes(move.items()), Long::sum);
                if (move instanceof Settlement.Kept kept) {
                    held.put(kept.claim().id(), bytes(kept.items()));
                }
            }
            held.remove(settlement.claim().id(), 0L);
        }
        return lost;
    }

    @Override
    public Set<UUID> renew(List<Claim> claims) {
        return call(() -> store.renew(claims));
    }

    @Override
    public List<String> queues() {
        return call(store::queues);
    }

    @Override
    public void lookEverywhereNext() {
        store.lookEverywhereNext();
    }

    private static long bytes(List<Claim.Item> items) {
        return items.stream().mapToLong(item -> item.message().payload().length).sum();
    }

    private <T> T call(Supplier<T> statement) {
        travel();
        T reply = statement.get();
        travel();
        return reply;
    }

    private void travel() {
        time.pass(MILLISECOND / 4 + random.nextLong(2 * MILLISECOND));
        while (time.now() < frozenUntil) {
            time.pass(frozenUntil - time.now());
        }
        if (crashed || (time.now() < lossyUntil && random.nextInt(3) == 0)) {
            throw new AfterwordException("The connection was lost");
        }
    }

    /** Plays a {@link BackgroundLoop}. */
    private final class Loop {
        private final LongSupplier step;
        private long round;
        private boolean running;
        private boolean woken;
        private boolean failing;

        Loop(LongSupplier step) {
            this.step = step;
        }

        void wake() {
            if (!woken && !running && !failing) {
                runAfter(0);
            }
            woken = true;
        }

        private void runAfter(long delay) {
            long mine = ++round;
            after(delay, () -> {
                if (mine == round) {
                    run();
                }
            });
        }

        private void run() {
            running = true;
            woken = false;
            try {
                long wait = step.getAsLong();
                failing = false;
                runAfter(woken ? 0 : wait);
            } catch (AfterwordException e) {
                failing = true;
                runAfter(50 * MILLISECOND);
            } finally {
                running = false;
            }
        }
    }
}
