package dev.afterword.internal.admin;

import static dev.afterword.internal.RoutePatterns.DOCTORS_QUEUE;

import dev.afterword.AfterwordException;
import dev.afterword.JsonCodec;
import dev.afterword.OutboxQueue;
import dev.afterword.RouteOptions;
import dev.afterword.admin.Admin.Finding;
import dev.afterword.admin.StoredMessage;
import dev.afterword.internal.db.Database;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Encoded;
import dev.afterword.internal.store.Settlement;
import dev.afterword.support.Durations;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;

/**
 * Takes one test message through the log with the relay's own code: stages, seals, claims, settles and prunes it. That
 * finds what no reading of the catalog would, such as a trigger, a publication or a lock that stops one of the steps.
 * No route's pattern matches the message's queue, so it reaches no destination even if the check is cut short.
 */
final class DeliveryCheck {
    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final Duration LEASE = Duration.ofSeconds(5);
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final int MOST = 100;
    private static final ClaimRequest REQUEST = new ClaimRequest(
            List.of(new ClaimRequest.Want(DOCTORS_QUEUE, MOST, 1 << 20, RouteOptions.DEFAULT)),
            MOST,
            1 << 20,
            true,
            Duration.ZERO);

    private final AdminContext context;
    private final Database database;
    private String step = "staged";

    DeliveryCheck(AdminContext context) {
        this.context = context;
        database = context.database().withTimeout(TIMEOUT);
    }

    Finding run() {
        try {
            deliver(stage());
            step = "pruned";
            new StepRunner(null, done -> {})
                    .run(context.store().cleanup().prune(context.now(), List.of(DOCTORS_QUEUE), null), Long.MAX_VALUE);
            return Finding.ok("delivery", "A test message was staged, sealed, claimed, settled and pruned.");
        } catch (AfterwordException e) {
            return Finding.problem(
                    "delivery",
                    "A test message could not be " + step + ": " + e.getMessage(),
                    "Remove the cause that this names. Until then, real messages meet the same error.");
        }
    }

    // The first message is rolled back. That leaves a gap in the numbers, which sealing must be able to close.
    private UUID stage() {
        List<Encoded> message = List.of(Encoded.of(
                OutboxQueue.of(DOCTORS_QUEUE, String.class).message("test"), Map.of(), null, JsonCodec.standard()));
        return database.transaction(tx -> {
            Savepoint before = tx.setSavepoint();
            context.store().stage(tx, message);
            tx.rollback(before);
            return context.store().stage(tx, message).get(0);
        });
    }

    // Two doctors at once may settle each other's message, so the test is whether ours still waits.
    private void deliver(UUID id) {
        Claims claims = context.store().claims(database, LEASE);
        long deadline = System.nanoTime() + TIMEOUT.toNanos();
        boolean waiting = true;
        while (waiting) {
            pass(claims);
            waiting = context.messages().find(id).stream()
                    .anyMatch(found -> found.message().status() != StoredMessage.State.COMPLETED);
            if (waiting
                    && (System.nanoTime() - deadline > 0
                            || Thread.currentThread().isInterrupted())) {
                step = "sealed and claimed";
                throw new AfterwordException("it was still waiting after " + Durations.format(TIMEOUT)
                        + ". Another session may hold the lock for sealing.");
            }
            LockSupport.parkNanos(waiting ? PAUSE.toNanos() : 0);
        }
        // A gap is closed one pass after it was found.
        pass(claims);
    }

    private void pass(Claims claims) {
        step = "sealed and claimed";
        claims.lookEverywhereNext();
        List<Claim> claimed = claims.claim(REQUEST).claims();
        if (!claimed.isEmpty()) {
            step = "settled";
            claims.settle(claimed.stream()
                    .map(claim -> new Settlement(claim, claim.items(), List.of()))
                    .toList());
        }
    }
}
