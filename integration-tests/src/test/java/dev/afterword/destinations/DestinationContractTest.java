package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.Relay;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every destination does, whatever is behind it. */
class DestinationContractTest {
    @RegisterExtension
    final Scene scene = new Scene();

    enum Kind {
        WEBHOOK,
        BULLMQ,
        KAFKA,
        RABBITMQ
    }

    private Target open(Kind kind) throws Exception {
        String queue = scene.queue.name();
        return scene.db.closing(
                switch (kind) {
                    case WEBHOOK -> new WebhookTarget();
                    case BULLMQ -> new BullMqTarget(queue);
                    case KAFKA -> new KafkaTarget(queue, Map.of());
                    case RABBITMQ -> new RabbitTarget(queue);
                });
    }

    @ParameterizedTest
    @EnumSource
    void eachMessageArrivesOnceWithItsIdAndBytes(Kind kind) throws Exception {
        Target target = open(kind);
        IntFunction<String> payload =
                n -> "{\"n\": " + n + ", \"text\": \"é😀" + "x".repeat(n == 7 ? 500_000 : n) + "\"}";
        List<UUID> ids = scene.stage(300, n -> scene.draft(payload.apply(n)));

        scene.probe(target.destination());
        scene.relay(target.destination());

        scene.awaitCount("completed", ids.size());
        assertThat(target.arrivals())
                .hasSameSizeAs(ids)
                .containsAll(IntStream.range(0, ids.size())
                        .mapToObj(n -> new Target.Arrival(ids.get(n), payload.apply(n)))
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    void aKeysMessagesArriveInOrderThroughTwoRelays(Kind kind) throws Exception {
        Target target = open(kind);
        scene.relay(target.destination());
        scene.relay(target.destination());

        List<UUID> ids = scene.stage(300, n -> scene.draft(n).withKey("key-" + n % 10));

        target.awaitAll(ids);
        assertThat(target.ids().stream()
                        .map(ids::indexOf)
                        .collect(Collectors.groupingBy(n -> n % 10))
                        .values())
                .allSatisfy(ofOneKey -> assertThat(ofOneKey).hasSize(30).isSorted());
    }

    @ParameterizedTest
    @EnumSource
    void anOutageOpensTheBreakerAndSpendsNoAttempt(Kind kind) throws Exception {
        Target target = open(kind);
        Relay connected = scene.relay(target.destination());
        scene.stage(scene.draft(0));
        scene.awaitCount("completed", 1);

        target.cut();
        List<UUID> ids = scene.stage(50, scene::draft);
        assertThat(scene.awaitBreaker(connected)).contains("127.0.0.1");
        assertThatThrownBy(() -> scene.probe(target.destination())).isInstanceOf(Exception.class);
        Relay startedInOutage = scene.relay(target.destination());
        assertThat(startedInOutage.health().ready()).isTrue();
        startedInOutage.close();
        assertThat(scene.count("completed")).isEqualTo(1);
        target.restore();

        scene.awaitCount("completed", 51);
        target.awaitAll(ids);
        assertThat(connected.health().openBreakers()).isEmpty();
    }
}
