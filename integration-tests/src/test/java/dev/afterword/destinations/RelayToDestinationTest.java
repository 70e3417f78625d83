package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.afterword.Relay;
import dev.afterword.test.DestinationContract.Arrival;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Messages go from both stores, through real relays, to each of the brokers and to a webhook. */
class RelayToDestinationTest {
    @RegisterExtension
    final Scene scene = new Scene();

    enum Kind {
        WEBHOOK,
        BULLMQ,
        KAFKA,
        RABBITMQ
    }

    enum Store {
        LOG,
        OWN_TABLE
    }

    static Stream<Arguments> onBothStores() {
        return Stream.of(Kind.values())
                .flatMap(kind -> Stream.of(Store.values()).map(store -> Arguments.of(kind, store)));
    }

    private Target open(Kind kind, Store store) throws Exception {
        if (store == Store.OWN_TABLE) {
            scene.useOwnTable();
        }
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
    @MethodSource("onBothStores")
    void eachMessageArrivesOnceWithItsIdAndBytes(Kind kind, Store store) throws Exception {
        Target target = open(kind, store);
        IntFunction<String> payload =
                n -> "{\"n\": " + n + ", \"text\": \"é😀" + "x".repeat(n == 7 ? 500_000 : n) + "\"}";
        List<UUID> ids = scene.stage(300, n -> scene.draft(payload.apply(n)));

        scene.probe(target.destination());
        scene.relay(target.destination());

        scene.awaitCount("completed", ids.size());
        assertThat(target.arrivals())
                .hasSameSizeAs(ids)
                .containsAll(IntStream.range(0, ids.size())
                        .mapToObj(n -> new Arrival(ids.get(n), payload.apply(n)))
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    void aKeysMessagesArriveInOrderThroughTwoRelays(Kind kind) throws Exception {
        Target target = open(kind, Store.LOG);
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
    @MethodSource("onBothStores")
    void anOutageOpensTheBreakerAndSpendsNoAttempt(Kind kind, Store store) throws Exception {
        Target target = open(kind, store);
        Relay connected = scene.relay(target.impatient());
        scene.stage(scene.draft(0));
        scene.awaitCount("completed", 1);

        target.cut();
        List<UUID> ids = scene.stage(50, scene::draft);
        assertThat(scene.awaitBreaker(connected)).contains("127.0.0.1");
        assertThatThrownBy(() -> scene.probe(target.impatient())).hasMessageContaining("127.0.0.1");
        Relay startedInOutage = scene.relay(target.destination());
        assertThat(startedInOutage.health().ready()).isTrue();
        startedInOutage.close();
        assertThat(scene.count("completed")).isEqualTo(1);
        target.restore();

        scene.awaitCount("completed", 51);
        target.awaitAll(ids);
        await().until(() -> connected.health().openBreakers().isEmpty());
    }
}
