package dev.afterword.spring;

import dev.afterword.RelayListener;
import dev.afterword.observe.OutboxMetrics;
import dev.afterword.observe.RelayMetrics;
import dev.afterword.observe.Tracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.util.LinkedHashMap;
import java.util.Map;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/** Adds metrics and traces, each only if its library is on the class path. */
final class ObservingConfiguration {
    private ObservingConfiguration() {}

    @ConditionalOnClass(MeterRegistry.class)
    static final class Metrics {
        @Bean
        Gauges afterwordOutboxMetrics(Admins admins) {
            return new Gauges(admins);
        }

        @Bean
        RelayListener afterwordRelayMetrics(ObjectProvider<MeterRegistry> registries) {
            MeterRegistry registry = registries.getIfUnique();
            return registry == null ? new RelayListener() {} : new RelayMetrics(registry);
        }
    }

    /** The gauges of every outbox. Where there are several, the tag {@code outbox} tells them apart. */
    static final class Gauges implements MeterBinder, AutoCloseable {
        private final Map<String, OutboxMetrics> byOutbox = new LinkedHashMap<>();

        Gauges(Admins admins) {
            admins.byOutbox().forEach((name, admin) -> byOutbox.put(name, OutboxMetrics.of(admin)));
        }

        @Override
        public void bindTo(MeterRegistry registry) {
            byOutbox.forEach(
                    (name, metrics) -> metrics.bindTo(byOutbox.size() == 1 ? registry : tagging(registry, name)));
        }

        private static MeterRegistry tagging(MeterRegistry registry, String outbox) {
            var tagging = new CompositeMeterRegistry().add(registry);
            tagging.config().commonTags("outbox", outbox);
            return tagging;
        }

        @Override
        public void close() {
            byOutbox.values().forEach(OutboxMetrics::close);
        }
    }

    @ConditionalOnClass(OpenTelemetry.class)
    static final class Traces {
        // Under an agent there is no bean, and the context is still carried.
        @Bean
        Tracing afterwordTracing(ObjectProvider<OpenTelemetry> telemetry) {
            return Tracing.of(telemetry.getIfUnique(OpenTelemetry::noop));
        }
    }
}
