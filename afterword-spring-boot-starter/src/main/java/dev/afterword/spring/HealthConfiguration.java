package dev.afterword.spring;

import dev.afterword.admin.Admin;
import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

/** The health indicator, whose interface Spring Boot 4 has moved. */
final class HealthConfiguration {
    private HealthConfiguration() {}

    @ConditionalOnClass(HealthIndicator.class)
    @ConditionalOnProperty(name = "management.health.afterword.enabled", matchIfMissing = true)
    static final class Boot3 {
        @Bean
        HealthIndicator afterwordHealthIndicator(Admin admin, OutboxRelay relay) {
            return () -> {
                HealthReport report = HealthReport.of(admin, relay);
                return Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }

    @ConditionalOnClass(org.springframework.boot.health.contributor.HealthIndicator.class)
    @ConditionalOnProperty(name = "management.health.afterword.enabled", matchIfMissing = true)
    static final class Boot4 {
        @Bean
        org.springframework.boot.health.contributor.HealthIndicator afterwordHealthIndicator(
                Admin admin, OutboxRelay relay) {
            return () -> {
                HealthReport report = HealthReport.of(admin, relay);
                return org.springframework.boot.health.contributor.Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }
}
