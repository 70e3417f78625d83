package dev.afterword.spring;

import dev.afterword.RelayListener;
import dev.afterword.admin.Admin;
import dev.afterword.observe.OutboxMetrics;
import dev.afterword.observe.RelayMetrics;
import dev.afterword.observe.Tracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Adds metrics and traces, each only if its library is on the class path. */
final class ObservingConfiguration {
    private ObservingConfiguration() {}

    @ConditionalOnClass(MeterRegistry.class)
    static final class Metrics {
        @Bean
        OutboxMetrics afterwordOutboxMetrics(Admin admin) {
            return OutboxMetrics.of(admin);
        }

        @Bean
        RelayListener afterwordRelayMetrics(ObjectProvider<MeterRegistry> registries) {
            MeterRegistry registry = registries.getIfUnique();
            return registry == null ? new RelayListener() {} : new RelayMetrics(registry);
        }
    }

    @ConditionalOnClass(OpenTelemetry.class)
    static final class Traces {
        // Under an agent there is no bean, and the context is still carried.
        @Bean
        Tracing afterwordTracing(ObjectProvider<OpenTelemetry> telemetry) {
            return Tracing.of(telemetry.getIfUnique(OpenTelemetry::noop));
        }

        @Bean
        @Order(Ordered.HIGHEST_PRECEDENCE)
        OutboxCustomizer afterwordTraceHeaders(Tracing tracing) {
            return outbox -> outbox.headers(tracing::headers);
        }
    }
}
