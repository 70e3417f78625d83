package dev.afterword.destinations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.destination.Sender;
import dev.afterword.observe.OutboxMetrics;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DownstreamMetricsTest {
    @RegisterExtension
    final Scene scene = new Scene();

    private final MeterRegistry registry = new SimpleMeterRegistry();

    @Test
    void jobsThatNoWorkerTakesAgeInTheMetricsAndALostRedisIsNotGreen() throws Exception {
        var bull = scene.db.closing(new BullMqTarget(scene.queue.name()));
        Sender sender = scene.db.closing(bull.destination().open());
        scene.stage(3, scene::draft);
        scene.relay(bull.destination());
        scene.awaitCount("completed", 3);

        scene.db
                .closing(OutboxMetrics.of(scene.outbox.admin().withSenders(() -> Map.of("orders.*", sender))))
                .bindTo(registry);

        await().until(() -> gauge("downstream.lag") > 1);
        assertThat(Stream.of("lag", "downstream.backlog", "downstream.failed").map(this::gauge))
                .containsExactly(0.0, 3.0, 0.0);
        bull.cut();
        await().until(() -> Double.isNaN(gauge("downstream.lag")) && gauge("lag") == 0);
    }

    private double gauge(String name) {
        Gauge gauge = registry.find("afterword." + name)
                .tag("queue", scene.queue.name())
                .gauge();
        return gauge == null ? Double.NaN : gauge.value();
    }
}
