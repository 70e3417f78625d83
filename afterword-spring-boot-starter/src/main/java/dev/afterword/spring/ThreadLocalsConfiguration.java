package dev.afterword.spring;

import dev.afterword.Propagator;
import io.micrometer.context.ThreadLocalAccessor;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;

/**
 * Carries the texts that the application's {@link ThreadLocalAccessor} beans give access to. It leaves out the other
 * accessors of Micrometer's global registry: libraries put credentials there, which must not be stored with messages.
 */
@ConditionalOnClass(ThreadLocalAccessor.class)
final class ThreadLocalsConfiguration {
    @Bean
    OutboxCustomizer afterwordThreadLocals(ObjectProvider<ThreadLocalAccessor<String>> accessors) {
        return outbox -> accessors
                .orderedStream()
                .map(ThreadLocalsConfiguration::propagator)
                .forEach(outbox::propagator);
    }

    private static Propagator propagator(ThreadLocalAccessor<String> accessor) {
        return Propagator.of(accessor.key().toString(), accessor::getValue, value -> {
            if (value == null) {
                accessor.setValue();
            } else {
                accessor.setValue(value);
            }
        });
    }
}
