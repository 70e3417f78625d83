package dev.afterword.spring;

import dev.afterword.Propagator;
import io.micrometer.context.ThreadLocalAccessor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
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
        String name = accessor.key().toString();
        Consumer<@Nullable String> setter = value -> {
            if (value == null) {
                accessor.setValue();
            } else {
                accessor.setValue(value);
            }
        };
        return name.equals("tenant")
                ? Propagator.tenant(accessor::getValue, setter)
                : Propagator.of(name, accessor::getValue, setter);
    }
}
