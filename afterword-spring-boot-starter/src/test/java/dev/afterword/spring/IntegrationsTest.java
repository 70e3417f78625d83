package dev.afterword.spring;

import static dev.afterword.spring.Apps.PAID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.Message;
import dev.afterword.OutboxQueue;
import dev.afterword.spring.Apps.Paid;
import dev.afterword.testsupport.Tools;
import io.micrometer.context.ThreadLocalAccessor;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.MDC;
import org.springframework.context.annotation.Bean;

class IntegrationsTest {
    @RegisterExtension
    final Apps apps = new Apps();

    record Shipped(long orderId, Instant shippedAt) {}

    static class Observed {
        final CompletableFuture<Object> seen = new CompletableFuture<>();

        @Bean
        OpenTelemetry telemetry() {
            // With no processor, newer versions of the SDK make no spans.
            var discard = SimpleSpanProcessor.create(SpanExporter.composite());
            var tracers = SdkTracerProvider.builder().addSpanProcessor(discard).build();
            return OpenTelemetrySdk.builder().setTracerProvider(tracers).build();
        }

        @Bean
        OutboxCustomizer region() {
            return outbox -> outbox.headers(() -> Map.of("region", "eu"));
        }

        @OutboxHandler("order.paid")
        void paid(Paid paid) {
            seen.complete(Span.current().getSpanContext().getTraceId());
        }

        @OutboxHandler("order.shipped")
        void shipped(Shipped shipped) {
            seen.complete(shipped);
        }
    }

    @Test
    void usesTheApplicationsJsonSettings() {
        var app = apps.start(List.of(Observed.class), "spring.jackson.property-naming-strategy=SNAKE_CASE");
        var shipped = new Shipped(1, Instant.EPOCH);

        Apps.stage(app, OutboxQueue.of("order.shipped", Shipped.class).message(shipped));

        assertThat(apps.database.column("select payload::text from afterword.messages"))
                .containsExactly("{\"order_id\":1,\"shipped_at\":\"1970-01-01T00:00:00Z\"}");
        assertThat(app.getBean(Observed.class).seen.join()).isEqualTo(shipped);
    }

    @Test
    void oneTraceSpansTheCommitAndTheDeliveryWhichTheMetersCount() {
        var app = apps.start(List.of(Observed.class));
        Span checkout = app.getBean(OpenTelemetry.class)
                .getTracer("shop")
                .spanBuilder("checkout")
                .startSpan();

        try (var scope = checkout.makeCurrent()) {
            Apps.stage(app, PAID.message(new Paid(1)));
        }

        assertThat(checkout.getSpanContext().isValid()).isTrue();
        assertThat(app.getBean(Observed.class).seen.join())
                .isEqualTo(checkout.getSpanContext().getTraceId());
        MeterRegistry meters = app.getBean(MeterRegistry.class);
        await().ignoreExceptions().untilAsserted(() -> {
            assertThat(meters.get("afterword.attempts")
                            .tag("outcome", "delivered")
                            .counter()
                            .count())
                    .isEqualTo(1);
            assertThat(meters.get("afterword.store.up").gauge().value()).isEqualTo(1);
            assertThat(meters.get("afterword.lag")
                            .tag("queue", "order.paid")
                            .gauge()
                            .value())
                    .isZero();
        });
    }

    static class Contextual {
        static final ThreadLocal<String> USER = new ThreadLocal<>();

        final CompletableFuture<List<Object>> seen = new CompletableFuture<>();

        @Bean
        ThreadLocalAccessor<String> user() {
            return new ThreadLocalAccessor<>() {
                @Override
                public Object key() {
                    return "user";
                }

                @Override
                public String getValue() {
                    return USER.get();
                }

                @Override
                public void setValue(String value) {
                    USER.set(value);
                }

                @Override
                public void setValue() {
                    USER.remove();
                }
            };
        }

        @OutboxHandler("order.paid")
        void paid(Message<Paid> message) {
            seen.complete(Arrays.asList(
                    USER.get(), MDC.get("request"), MDC.get("spanId"), MDC.get("huge"), message.headers()));
        }
    }

    @Test
    void aHandlerSeesTheMdcAndTheThreadLocalsOfTheRequestThatStaged() {
        var app = apps.start(List.of(Contextual.class));
        Contextual.USER.set("ann");
        MDC.setContextMap(Map.of("request", "r-1", "spanId", "old", "huge", "x".repeat(40_000)));
        try {
            Apps.stage(app, PAID.message(new Paid(1)));
        } finally {
            MDC.clear();
            Contextual.USER.remove();
        }

        assertThat(app.getBean(Contextual.class).seen.join()).containsExactly("ann", "r-1", null, null, Map.of());
    }

    @Test
    void healthShowsLagAndNeverGoesDownForItOrForAnOutage() {
        var app = apps.start();
        Apps.stage(app, PAID.message(new Paid(1)));

        assertThat(Apps.health(app))
                .startsWith("UP")
                .contains("order.paid={backlog=1")
                .doesNotContain("lagSeconds=0.0,");

        app.getBean(HikariDataSource.class).close();
        assertThat(Apps.health(app)).startsWith("UNKNOWN");
    }

    @Test
    void sendsToAWebhookOfThePropertiesAndServesTheDashboard() throws Exception {
        var bodies = new CopyOnWriteArrayList<String>();
        var receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        receiver.createContext("/", exchange -> {
            bodies.add(new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        receiver.start();
        apps.database.closing(() -> receiver.stop(0));
        String url = "http://127.0.0.1:" + receiver.getAddress().getPort();
        int port = Tools.freePort();
        var app = apps.start(
                "afterword.queues.order.paid.webhook.url=" + url,
                "afterword.alerts.webhook.url=" + url,
                "afterword.http.port=" + port,
                "afterword.http.token=a-token-that-is-long-enough");

        Apps.stage(app, PAID.message(new Paid(1)));

        apps.awaitStatuses("completed");
        assertThat(bodies).containsExactly("{\"orderId\":1}");
        var page = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/"))
                .header("Authorization", "Bearer a-token-that-is-long-enough")
                .build();
        HttpClient client = HttpClient.newHttpClient();
        assertThat(client.send(page, HttpResponse.BodyHandlers.ofString()).body())
                .contains("order.paid");
        app.close();
        assertThatThrownBy(() -> client.send(page, HttpResponse.BodyHandlers.ofString()))
                .isInstanceOf(IOException.class);
    }
}
