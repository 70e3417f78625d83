package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static dev.afterword.Fixture.range;
import static dev.afterword.StoreHarness.HOUR;
import static dev.afterword.StoreHarness.SHORT_LEASE;
import static dev.afterword.StoreHarness.claim;
import static dev.afterword.StoreHarness.claimOne;
import static dev.afterword.StoreHarness.failed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.Claims;
import dev.afterword.internal.store.Settlement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What a relay relies on when it claims, settles and renews. The log, a table of the user's and the simulation's store
 * in memory all pass it. A frozen or dead relay is played by a claim that the test holds.
 */
interface ClaimsContract {
    List<UUID> stage(List<Draft> drafts);

    Claims claims(Duration lease);

    long count(String status);

    Attempts attempts(UUID id);

    /** How many attempts a message has had, and the answer to the last. */
    record Attempts(int count, Integer statusCode, String error) {}

    private List<UUID> stageNumbers(int count) {
        return stage(range(0, count).stream().map(NUMBERS::message).toList());
    }

    @Test
    default void retryWaitsForItsBackoffWhichRetryAfterCanShorten() {
        List<UUID> ids = stageNumbers(2);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(
                new Settlement(claim, List.of(), List.of(failed(claim, 0, HOUR), failed(claim, 1, Duration.ZERO)))));

        assertThat(claimOne(claims).items()).singleElement().satisfies(item -> {
            assertThat(item.message().id()).isEqualTo(ids.get(1));
            assertThat(item.message().attempt()).isEqualTo(2);
        });
        assertThat(claim(claims(HOUR), 10, 1 << 20)).isEmpty();
        assertThat(attempts(ids.get(0)).statusCode()).isEqualTo(503);
        assertThat(attempts(ids.get(0)).error()).isEqualTo("busy: later");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    default void relayThatLostItsLeaseChangesNothing(boolean otherHasFinished) {
        List<UUID> ids = stageNumbers(2);
        Claims frozen = claims(SHORT_LEASE);
        Claim stale = claimOne(frozen);
        Claims other = claims(SHORT_LEASE);
        Claim current = claimOne(other);

        assertThat(current.items()).extracting(item -> item.message().attempt()).containsExactly(1, 1);
        List<Settlement> delivered = List.of(new Settlement(current, current.items(), List.of()));
        if (otherHasFinished) {
            assertThat(other.settle(delivered)).isEmpty();
        }

        assertThat(frozen.renew(List.of(stale))).containsExactly(stale.id());
        assertThat(frozen.settle(
                        List.of(new Settlement(stale, List.of(stale.items().get(0)), List.of(failed(stale, 1, null))))))
                .containsExactly(stale.id());
        if (!otherHasFinished) {
            assertThat(count("completed") + count("failed")).isZero();
            assertThat(other.settle(delivered)).isEmpty();
        }
        assertThat(count("completed")).isEqualTo(2);
        assertThat(attempts(ids.get(1))).extracting("count", "error").containsExactly(1, null);
    }

    @Test
    default void unreachableDestinationAndShutdownSpendNoAttempt() {
        List<UUID> ids = stageNumbers(3);
        Claims claims = claims(HOUR);
        Claim claim = claimOne(claims);
        claims.settle(List.of(new Settlement(
                claim,
                List.of(),
                List.of(
                        new Settlement.Postponed(claim.items().subList(0, 1)),
                        new Settlement.Returned(claim.items().subList(1, 3))))));

        assertThat(count("pending")).isEqualTo(3);
        var next = new ArrayList<Message<byte[]>>();
        await().until(() -> {
            claim(claims, 1, 1 << 20)
                    .forEach(again -> next.add(again.items().get(0).message()));
            return next.size() == 3;
        });
        assertThat(next).extracting(Message::id).containsExactly(ids.get(1), ids.get(2), ids.get(0));
        assertThat(next).extracting(Message::attempt).containsOnly(1);
    }

    @Test
    default void messageThatKeepsKillingItsRelayEndsAloneAsADeadLetter() {
        UUID killer = stageNumbers(5).get(2);
        var sizes = new ArrayList<Integer>();
        await().until(() -> {
            Claims relay = claims(SHORT_LEASE);
            for (Claim claim : claim(relay, 10, 1 << 20)) {
                if (claim.items().stream().anyMatch(item -> item.message().id().equals(killer))) {
                    sizes.add(claim.items().size());
                } else {
                    relay.settle(List.of(new Settlement(claim, claim.items(), List.of())));
                }
            }
            return count("failed") + count("completed") == 5;
        });

        assertThat(sizes).containsExactly(5, 5, 5, 1, 1, 1);
        assertThat(count("completed")).isEqualTo(4);
        assertThat(attempts(killer).error()).contains("Three relays in a row");
    }

    @Test
    default void claimIsBoundedByCountAndByBytes() {
        stageNumbers(50);
        assertThat(claim(claims(HOUR), 7, 1 << 20).stream()
                        .mapToInt(claim -> claim.items().size())
                        .sum())
                .isEqualTo(7);
        Claims rest = claims(HOUR);
        rest.settle(claim(rest, 50, 1 << 20).stream()
                .map(claim -> new Settlement(claim, claim.items(), List.of()))
                .toList());

        var text = OutboxQueue.of(NUMBERS.name(), String.class);
        stage(Collections.nCopies(20, text.message("a".repeat(400_000))));
        assertThat(claim(claims(HOUR), 20, 1 << 20).stream()
                        .mapToInt(claim -> claim.items().size())
                        .sum())
                .isBetween(2, 3);
    }
}
