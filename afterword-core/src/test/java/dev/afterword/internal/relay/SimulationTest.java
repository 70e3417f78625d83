package dev.afterword.internal.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimRequest;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Runs seeded schedules of several relays. {@code -Dafterword.schedules=100000} runs more of them, and
 * {@code -Dafterword.seed=N} starts at the seed that a failure names.
 */
class SimulationTest {
    private static final int SCHEDULES = Integer.getInteger("afterword.schedules", 2000);
    private static final long FIRST_SEED = Long.getLong("afterword.seed", 1);

    /** A mistake that a relay could make, and the check that must notice it. */
    enum Fault {
        RECORDS_RETURNED_MESSAGES_AS_DELIVERED("loss"),
        REVERSES_A_PARKED_KEY("order"),
        IGNORES_ITS_MEMORY_BUDGET("memory"),
        NEVER_FINDS_A_QUEUE("starvation"),
        NEVER_RENEWS("duplicate");

        private final String check;

        Fault(String check) {
            this.check = check;
        }
    }

    @Test
    void everyScheduleKeepsTheGuarantees() {
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SCHEDULES; seed++) {
            assertThat(new Simulation(seed, UnaryOperator.identity()).run())
                    .as("seed %d", seed)
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource
    void plantedFaultIsFound(Fault fault) {
        Stream<String> violations = LongStream.range(0, 1000)
                .boxed()
                .flatMap(seed -> new Simulation(seed, store -> new Faulty(store, fault)).run().stream());

        assertThat(violations
                        .filter(violation -> violation.startsWith(fault.check))
                        .findFirst())
                .isPresent();
    }

    private record Faulty(Claims store, Fault fault) implements Claims {
        @Override
        public ClaimResult claim(ClaimRequest request) {
            if (fault == Fault.IGNORES_ITS_MEMORY_BUDGET) {
                List<ClaimRequest.Want> greedy = request.wants().stream()
                        .map(want -> new ClaimRequest.Want(want.queue(), want.messages(), 1L << 40, want.options()))
                        .toList();
                return store.claim(new ClaimRequest(greedy, request.messages(), 1L << 50, true, request.lookAhead()));
            }
            ClaimResult result = store.claim(request);
            return fault != Fault.REVERSES_A_PARKED_KEY
                    ? result
                    : new ClaimResult(
                            result.claims().stream()
                                    .map(Faulty::reversedIfParked)
                                    .toList(),
                            result.paused(),
                            result.nextDue(),
                            result.arrivals(),
                            result.more());
        }

        private static Claim reversedIfParked(Claim claim) {
            var items = new ArrayList<>(claim.items());
            Collections.reverse(items);
            return claim.lane() == Claim.Lane.KEY ? claim.narrowedTo(items) : claim;
        }

        @Override
        public Set<UUID> settle(List<Settlement> settlements) {
            return store.settle(
                    fault == Fault.RECORDS_RETURNED_MESSAGES_AS_DELIVERED
                            ? settlements.stream()
                                    .map(Faulty::withReturnedAsDelivered)
                                    .toList()
                            : settlements);
        }

        private static Settlement withReturnedAsDelivered(Settlement settlement) {
            var delivered = new ArrayList<>(settlement.delivered());
            var moves = new ArrayList<>(settlement.moves());
            moves.removeIf(move -> move instanceof Settlement.Returned && delivered.addAll(move.items()));
            return new Settlement(settlement.claim(), delivered, moves);
        }

        @Override
        public Set<UUID> renew(List<Claim> claims) {
            return fault == Fault.NEVER_RENEWS ? Set.of() : store.renew(claims);
        }

        @Override
        public List<String> queues() {
            return fault == Fault.NEVER_FINDS_A_QUEUE ? List.of() : store.queues();
        }

        @Override
        public void lookEverywhereNext() {
            store.lookEverywhereNext();
        }
    }
}
