package dev.afterword.internal.relay;

import static dev.afterword.internal.relay.SimulatedTime.MILLISECOND;
import static dev.afterword.internal.relay.SimulatedTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.RouteOptions;
import dev.afterword.internal.store.Claim;
import dev.afterword.internal.store.ClaimResult;
import dev.afterword.internal.store.ReservedHeaders;
import dev.afterword.internal.store.Settlement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One queue's decisions, event by event. */
class QueueStateTest implements QueueState.Actions {
    private final List<String> actions = new ArrayList<>();
    private final QueueState state = new QueueState(
            "q",
            new OpenRoute(
                    "q", batch -> {}, RouteOptions.DEFAULT.withConcurrency(4).withTimeout(Duration.ofMinutes(1))),
            Duration.ofSeconds(30),
            new MemoryBudget(32 << 20),
            new Random(1),
            this,
            0);

    /** Hands it a claim with a message for each letter, which is that message's key, or for no key a dot. */
    private void claimed(String keys, Duration lag, Map<String, String> headers) {
        List<Claim.Item> items = IntStream.range(0, keys.length())
                .mapToObj(n -> new Claim.Item(
                        n,
                        new Message<>(
                                new UUID(0, n),
                                "q",
                                keys.charAt(n) == '.' ? null : keys.substring(n, n + 1),
                                0,
                                new byte[1],
                                Message.JSON,
                                headers,
                                Instant.EPOCH,
                                1,
                                false)))
                .toList();
        var id = UUID.randomUUID();
        Claim.Lane lane = keys.contains(".") ? Claim.Lane.NONE : Claim.Lane.PARTITION;
        List<Claim> claims =
                List.of(new Claim(id, id, "q", lane, false, Instant.EPOCH, Instant.EPOCH.plus(lag), items));
        state.claimed(claims, new ClaimResult(claims, Set.of(), Map.of(), 0, false), 0, 0);
    }

    private void claimed(String keys) {
        claimed(keys, Duration.ZERO, Map.of());
    }

    private List<Attempt> startAll(long now) {
        return Stream.generate(() -> state.start(now))
                .takeWhile(batch -> !batch.isEmpty())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Long> positions(List<Claim.Item> items) {
        return items.stream().map(Claim.Item::position).toList();
    }

    private List<String> moves(long now) {
        return state.takeReports(now).stream()
                .flatMap(report -> report.settlement().moves().stream())
                .map(move -> move.getClass().getSimpleName() + positions(move.items()))
                .toList();
    }

    @Test
    void prefetchGrowsWithWhatWasJustFinishedAndFallsBackWhenThatEnds() {
        assertThat(state.want(0).messages()).isEqualTo(4);
        claimed(".".repeat(100));
        for (int i = 0; i < 100; i++) {
            state.ended(state.start(0).get(0), Outcome.delivered(), 0);
        }

        assertThat(state.want(50 * MILLISECOND).messages()).isEqualTo(104);
        assertThat(state.want(SECOND).messages()).isEqualTo(4);
    }

    @Test
    void keysRunSideBySideWithOneMessageOfEachInFlight() {
        claimed("aab");
        List<Attempt> first = startAll(0);
        assertThat(first).extracting(attempt -> attempt.item.position()).containsExactly(0L, 2L);

        state.ended(first.get(0), Outcome.delivered(), 0);

        assertThat(startAll(0)).extracting(attempt -> attempt.item.position()).containsExactly(1L);
    }

    @Test
    void stopParksTheKeysInFlightBeforeItHandsTheRestBack() {
        claimed("abab");
        state.start(0);

        state.stop();

        assertThat(moves(0)).containsExactly("Kept[0]", "Behind[2]", "Returned[1, 3]");
    }

    @Test
    void slowKeyIsParkedSoThatItsPartitionIsFree() {
        claimed("aa");
        startAll(0);
        state.tick(100 * MILLISECOND);
        assertThat(moves(100 * MILLISECOND)).isEmpty();

        state.tick(200 * MILLISECOND);

        assertThat(moves(200 * MILLISECOND)).containsExactly("Kept[0]", "Behind[1]");
    }

    @Test
    void hotKeyIsParkedOnlyIfItsPartitionLags() {
        claimed("aaaaaaaab");
        assertThat(moves(0)).isEmpty();

        claimed("ccccccccd", Duration.ofSeconds(1), Map.of());

        assertThat(moves(0)).containsExactly("Behind[0, 1, 2, 3, 4, 5, 6, 7]");
    }

    @Test
    void leaseIsRenewedAfterAThirdAndNothingStartsOnceItHasRunOut() {
        claimed("..");
        assertThat(state.needsRenewal(9 * SECOND)).isFalse();
        assertThat(state.needsRenewal(11 * SECOND)).isTrue();

        assertThat(state.start(31 * SECOND)).isEmpty();
        assertThat(moves(31 * SECOND)).containsExactly("Returned[0, 1]");
    }

    @Test
    void attemptEndsAtItsDeadlineAndALateOutcomeDoesNotCount() {
        claimed(".");
        Attempt attempt = state.start(0).get(0);

        state.tick(60 * SECOND);
        state.ended(attempt, Outcome.delivered(), 61 * SECOND);

        assertThat(actions).containsExactly("cancel", "ended", "spent: No outcome within the timeout of 1m");
    }

    @Test
    void queueThatHangsTicksRarelyButMeetsItsDeadline() {
        claimed(".");
        state.start(0);

        assertThat(state.untilTick(SECOND)).isEqualTo(25 * MILLISECOND);
        assertThat(state.untilTick(10 * SECOND)).isEqualTo(2500 * MILLISECOND);
        assertThat(state.untilTick(59 * SECOND)).isEqualTo(SECOND);
    }

    @Test
    void unreachableDestinationOpensTheBreakerAndSpendsNothing() {
        claimed("...");

        state.ended(state.start(0).get(0), Outcome.unreachable("refused"), 0);

        assertThat(actions).containsExactly("ended", "breaker: refused");
        assertThat(moves(0)).containsExactly("Returned[1, 2]", "Postponed[0]");
        assertThat(state.want(0).messages()).isZero();
        assertThat(state.want(SECOND).messages()).isOne();
    }

    @Test
    void malformedMessageIsADeadLetterWithoutBeingSent() {
        claimed("aa", Duration.ZERO, Map.of(ReservedHeaders.MALFORMED, "its payload is null"));

        assertThat(state.start(0)).isEmpty();
        assertThat(actions).containsExactly("spent: its payload is null");
        assertThat(moves(0)).containsExactly("Failed[0]", "Behind[1]");
    }

    @Override
    public void claimSoon() {
        // The simulation shows whether the loops are woken when they should be.
    }

    @Override
    public void settleSoon() {
        // As for claimSoon.
    }

    @Override
    public void attemptEnded(Attempt attempt, Outcome outcome, long took) {
        actions.add("ended");
    }

    @Override
    public void attemptSpent(Settlement.Failed failure) {
        actions.add("spent: " + failure.error());
    }

    @Override
    public void cancel(Attempt abandoned) {
        actions.add("cancel");
    }

    @Override
    public void breakerChanged(String error) {
        actions.add("breaker: " + error);
    }

    @Override
    public void leaseLost() {
        actions.add("lost");
    }
}
