package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.StoreHarness.HOUR;
import static dev.afterword.StoreHarness.claim;
import static dev.afterword.StoreHarness.claimOne;
import static dev.afterword.StoreHarness.failed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** What a relay relies on from a store that orders messages by key. */
interface LaneContract extends ClaimsContract {
    private List<UUID> stageForKey(int count) {
        return stage(Collections.nCopies(count, NUMBERS.message(1).withKey("k")));
    }

    private static List<UUID> ids(Claim claim) {
        return claim.items().stream().map(item -> item.message().id()).toList();
    }

    /** Delivers all that can be claimed until it has seen this many messages, and returns their ids. */
    private static List<UUID> deliver(Claims claims, int count) {
        var ids = new ArrayList<UUID>();
        while (ids.size() < count) {
            Claim claim = claimOne(claims);
            assertThat(claim.lane()).isEqualTo(Claim.Lane.KEY);
            ids.addAll(ids(claim));
            claims.settle(List.of(new Settlement(claim, claim.items(), List.of())));
        }
        return ids;
    }

    @Test
    default void keyPartitionIsInOneRelaysHandsAtATime() {
        List<UUID> ids = stageForKey(12);
        Claims claims = claims(HOUR);
        Claim first = claimOne(claims);

        assertThat(first.lane()).isEqualTo(Claim.Lane.PARTITION);
        assertThat(claim(claims(HOUR), 10, 1 << 20)).isEmpty();
        claims.settle(List.of(new Settlement(first, first.items(), List.of())));
        assertThat(ids(claimOne(claims))).isEqualTo(ids.subList(10, 12));
    }

    @Test
    default void keyWaitsBehindItsFailedMessage() {
        stageForKey(2);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(new Settlement(
                claim,
                List.of(),
                List.of(
                        failed(claim, 0, HOUR),
                        new Settlement.Behind(claim.items().subList(1, 2))))));
        stageForKey(1);

        assertThat(claim(claims(HOUR), 10, 1 << 20)).isEmpty();
    }

    @Test
    default void parkedKeyGoesOnInOrderOnceItsMessageInFlightIsDelivered() {
        var ids = new ArrayList<>(stageForKey(3));
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        Claim parked = claim.parked(claim.items().get(0));
        claims.settle(List.of(new Settlement(
                claim,
                List.of(),
                List.of(
                        new Settlement.Kept(parked),
                        new Settlement.Behind(claim.items().subList(1, 3))))));
        ids.addAll(stageForKey(1));

        assertThat(claim(claims, 10, 1 << 20)).isEmpty();
        assertThat(claims.renew(List.of(parked))).isEmpty();
        assertThat(claims.settle(List.of(new Settlement(parked, parked.items(), List.of()))))
                .isEmpty();
        assertThat(deliver(claims, 3)).isEqualTo(ids.subList(1, 4));
    }

    @Test
    default void keyThatIsParkedWithNothingInFlightCanBeClaimedAtOnce() {
        List<UUID> ids = stageForKey(3);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(new Settlement(claim, List.of(), List.of(new Settlement.Behind(claim.items())))));

        assertThat(deliver(claims, 3)).isEqualTo(ids);
    }
}
