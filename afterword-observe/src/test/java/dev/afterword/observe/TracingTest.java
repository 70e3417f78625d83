package dev.afterword.observe;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.BatchHandler;
import dev.afterword.Handler;
import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.RetryPolicy;
import dev.afterword.Route;
import dev.afterword.RouteOptions;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import dev.afterword.testsupport.TestDatabase;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanContext;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TracingTest {
    private static final OutboxQueue<Integer> ORDERS = OutboxQueue.of("orders", Integer.class);

    @RegisterExtension
    static final OpenTelemetryExtension TELEMETRY = OpenTelemetryExtension.create();

    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    private final Tracing tracing = Tracing.of(TELEMETRY.getOpenTelemetry());
    private final Outbox outbox =
            Outbox.builder(db.dataSource()).propagator(tracing).build();

    @BeforeEach
    void migrate() {
        outbox.migrate();
    }

    @Test
    void oneTraceSpansTheCommitAndEveryAttempt() {
        SpanContext checkout = stageInSpan();
        var retry = new RetryPolicy(2, Duration.ofMillis(10), Duration.ofMillis(10));
        Handler<Integer> handler = message -> {
            start("mail").end();
            if (message.attempt() == 1) {
                throw new IOException("no mail server");
            }
        };

        db.closing(outbox.relay()
                .listener(tracing)
                .route(Route.to(ORDERS, handler).with(RouteOptions.DEFAULT.withRetry(retry)))
                .start());

        await().until(() -> spans("deliver orders").size() == 2);
        assertThat(TELEMETRY.getSpans()).extracting(SpanData::getTraceId).containsOnly(checkout.getTraceId());
        assertThat(spans("process orders"))
                .extracting(SpanData::getParentSpanId)
                .containsOnly(checkout.getSpanId());
        assertThat(spans("mail").stream().map(SpanData::getParentSpanId))
                .hasSize(2)
                .isEqualTo(spans("process orders").stream()
                        .map(SpanData::getSpanId)
                        .toList());
        assertThat(spans("deliver orders"))
                .extracting(span -> span.getStatus().getStatusCode())
                .containsExactlyInAnyOrder(StatusCode.ERROR, StatusCode.UNSET);
    }

    @Test
    void aDestinationGetsTheContextToSendOn() {
        SpanContext checkout = stageInSpan();
        var sent = new AtomicReference<Message<byte[]>>();
        Destination destination = () -> batch -> {
            sent.set(batch.get(0).message());
            batch.get(0).complete(Outcome.delivered());
        };

        outbox.relay().listener(tracing).route(ORDERS, destination).drain();

        assertThat(sent.get().headers().get("traceparent"))
                .startsWith("00-" + checkout.getTraceId() + "-" + checkout.getSpanId());
        await().until(() -> !spans("deliver orders").isEmpty());
        assertThat(spans("deliver orders").get(0).getAttributes().get(AttributeKey.stringKey("messaging.message.id")))
                .isEqualTo(sent.get().id().toString());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10})
    void eachMessageIsSentInTheContextThatStagedIt(int batchSize) {
        List<String> staged = List.of(stageInSpan().getSpanId(), stageInSpan().getSpanId());
        var current = new CopyOnWriteArrayList<String>();
        Sender sender = new Sender() {
            @Override
            public void send(List<Delivery> batch) {
                for (Delivery delivery : batch) {
                    try (var context = batchSize > 1 ? delivery.enterContext() : null) {
                        current.add(Span.current().getSpanContext().getSpanId());
                    }
                    delivery.complete(Outcome.delivered());
                }
            }

            @Override
            public Capacity capacity() {
                return new Capacity(10, batchSize, 1, Duration.ofMinutes(1));
            }
        };

        outbox.relay().listener(tracing).route(ORDERS, () -> sender).drain();

        assertThat(current).isEqualTo(staged);
    }

    @Test
    void aMessageWithNoContextOrABrokenOneJoinsNoTrace() {
        stageInSpan();
        outbox.inTransaction(tx ->
                outbox.stageAll(tx, List.of(ORDERS.message(2), ORDERS.message(3).withHeader("traceparent", "00-x"))));
        var traced = new ConcurrentHashMap<Integer, Boolean>();
        Handler<Integer> handler = message ->
                traced.put(message.payload(), Span.current().getSpanContext().isValid());

        outbox.relay()
                .listener(tracing)
                .route(Route.to(ORDERS, handler).with(RouteOptions.DEFAULT.withConcurrency(1)))
                .drain();

        assertThat(traced).isEqualTo(Map.of(1, true, 2, false, 3, false));
    }

    @Test
    void aBatchHandlerEntersTheTraceOfEachMessage() {
        List<String> staged = List.of(stageInSpan().getTraceId(), stageInSpan().getTraceId());
        var entered = new CopyOnWriteArrayList<String>();
        BatchHandler<Integer> handler = batch -> {
            for (Message<Integer> message : batch) {
                try (var context = outbox.restoreContext(message)) {
                    entered.add(Span.current().getSpanContext().getTraceId());
                }
            }
            return Collections.nCopies(batch.size(), Outcome.delivered());
        };

        outbox.relay().listener(tracing).route(Route.inBatches(ORDERS, handler)).drain();

        assertThat(entered).containsExactlyInAnyOrderElementsOf(staged);
    }

    private SpanContext stageInSpan() {
        Span checkout = start("checkout");
        try (var scope = checkout.makeCurrent()) {
            outbox.inTransaction(tx -> outbox.stage(tx, ORDERS, 1));
        }
        checkout.end();
        return checkout.getSpanContext();
    }

    private static Span start(String name) {
        return TELEMETRY.getOpenTelemetry().getTracer("shop").spanBuilder(name).startSpan();
    }

    private static List<SpanData> spans(String name) {
        return TELEMETRY.getSpans().stream()
                .filter(span -> span.getName().equals(name))
                .toList();
    }
}
