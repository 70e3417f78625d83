package dev.afterword;

import jakarta.validation.NoProviderFoundException;
import jakarta.validation.Validation;
import jakarta.validation.Validator;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Jakarta Validation. It is optional, so no other class names it. */
final class Constraints {
    private static final Logger LOG = LoggerFactory.getLogger(Job.class);

    private static @Nullable Validator shared;

    private Constraints() {}

    /** Throws {@link RejectedException} for a payload that breaks a constraint. */
    static Consumer<Object> checker(Class<?> type) {
        Validator validator;
        try {
            validator = validator();
        } catch (NoProviderFoundException e) {
            // Many libraries bring the API alone.
            LOG.warn("Jakarta Validation has no provider, so constraints on {} are not checked", type.getName());
            return payload -> {};
        }
        return payload -> {
            var violations = validator.validate(payload);
            if (!violations.isEmpty()) {
                throw new RejectedException(violations.stream()
                        .map(violation -> (violation.getPropertyPath() + " " + violation.getMessage()).strip())
                        .sorted()
                        .collect(Collectors.joining("; ")));
            }
        };
    }

    private static synchronized Validator validator() {
        if (shared == null) {
            shared = Validation.buildDefaultValidatorFactory().getValidator();
        }
        return shared;
    }
}
