package dev.afterword.internal.relay;

import static dev.afterword.internal.relay.SimulatedTime.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.Outcome;
import dev.afterword.RouteOptions;
import dev.afterword.destination.Sender;
import dev.afterword.internal.store.InMemoryStore;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutesTest {
    private final SimulatedTime time = new SimulatedTime();
    private final InMemoryStore store = new InMemoryStore(time::now, 100);
    private final SimulatedRelay relay = new SimulatedRelay(time, new Random(1), store.claims(SimulatedRelay.LEASE));

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void idleQueuesAreForgottenAndFoundAgainWithinMoments(boolean named) {
        List<String> queues =
                IntStream.range(0, 1000).mapToObj(n -> "partner." + n).toList();
        Sender sender = batch -> batch.forEach(delivery -> delivery.complete(Outcome.delivered()));
        (named ? queues : List.of("partner.*"))
                .forEach(name -> relay.routes.put(new OpenRoute(name, sender, RouteOptions.DEFAULT)));

        for (int round = 1; round <= 2; round++) {
            queues.forEach(queue -> store.stage(queue, null, 0, new byte[1]));
            time.pass(SECOND / 2);
            assertThat(store.count(InMemoryStore.Status.COMPLETED)).isEqualTo(1000L * round);
            time.pass(5 * SECOND);
            assertThat(relay.routes.runners()).hasSize(Routes.RUNNERS_KEPT);
        }
    }
}
