package dev.afterword.spring;

import org.springframework.boot.actuate.health.Health;
import org.springframework.boot.actuate.health.HealthIndicator;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;

/** Adds the health indicator. There are two, because Spring Boot 4 has moved its interface to another package. */
final class HealthConfiguration {
    private HealthConfiguration() {}

    @ConditionalOnClass(HealthIndicator.class)
    @ConditionalOnProperty(name = "management.health.afterword.enabled", matchIfMissing = true)
    static final class Boot3 {
        @Bean
        HealthIndicator afterwordHealthIndicator(HealthReport.Source reports) {
            return () -> {
                HealthReport report = reports.get();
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
                HealthReport.Source reports) {
            return () -> {
                HealthReport report = reports.get();
                return org.springframework.boot.health.contributor.Health.status(report.status())
                        .withDetails(report.details())
                        .build();
            };
        }
    }
}
