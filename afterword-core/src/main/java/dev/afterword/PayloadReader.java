package dev.afterword;

import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Holds a job's payload to its schema. */
final class PayloadReader<P> {
    private final Class<P> type;
    private final JsonCodec json;
    private final String malformed;
    private final Consumer<Object> constraints;

    PayloadReader(Class<P> type, JsonCodec json, String malformed) {
        this.type = type;
        this.json = json.requiring(PayloadReader::isRequired);
        this.malformed = malformed;
        constraints = hasValidation() ? Constraints.checker(type) : payload -> {};
    }

    P read(byte[] bytes) {
        try {
            P payload = type.cast(type == byte[].class ? bytes : json.decode(bytes, type));
            constraints.accept(payload);
            return payload;
        } catch (RejectedException e) {
            throw new RejectedException(malformed + " (" + e.getMessage() + ")", e);
        }
    }

    // Only the canonical constructor: a creator of the user's own has rules of its own.
    private static boolean isRequired(Parameter parameter) {
        var constructor = parameter.getDeclaringExecutable();
        if (!constructor.getDeclaringClass().isRecord()) {
            return false;
        }
        RecordComponent[] components = constructor.getDeclaringClass().getRecordComponents();
        Object[] types = Stream.of(components).map(RecordComponent::getType).toArray();
        return Arrays.equals(constructor.getParameterTypes(), types)
                && !isOptional(components[List.of(constructor.getParameters()).indexOf(parameter)]);
    }

    private static boolean isOptional(RecordComponent component) {
        return component.getType().getName().startsWith(Optional.class.getName())
                || Stream.of(component.getAnnotatedType(), component.getAccessor())
                        .flatMap(element -> Stream.of(element.getAnnotations()))
                        .anyMatch(annotation ->
                                annotation.annotationType().getSimpleName().equals("Nullable"));
    }

    private static boolean hasValidation() {
        try {
            Class.forName("jakarta.validation.Validation", false, PayloadReader.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
