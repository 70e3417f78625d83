package dev.afterword;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Executable;
import java.lang.reflect.Parameter;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which fields a payload must have, for both versions of Jackson. Left alone, Jackson reads a missing field as
 * 0 or null, so a field that was renamed would reach a handler as a wrong value and count as delivered.
 *
 * @param inclusion which values the mapper writes; a field that it would leave out itself cannot be demanded
 * @param neverNull what a {@link Job} demands besides
 */
record RequiredFields(Include inclusion, Predicate<Parameter> neverNull) {
    /** By simple name, as many libraries have a {@code Nullable}. Jackson reads the others from no field of their name. */
    private static final Set<String> OPTIONAL =
            Set.of("Nullable", "JsonIgnore", "JsonUnwrapped", "JacksonInject", "JsonAnySetter");

    static final Predicate<Parameter> NONE = parameter -> false;

    /** Whether this parameter is a record's component that is neither {@code Optional} nor {@code @Nullable}. */
    static boolean isMandatory(Parameter parameter) {
        return mandatoryComponent(parameter) != null;
    }

    boolean mustBePresent(Parameter parameter) {
        RecordComponent component = mandatoryComponent(parameter);
        return neverNull.test(parameter) || (component != null && isAlwaysWritten(component));
    }

    /** A null that the producer wrote is no accident of a rename, so a handler gets it wherever Java can hold one. */
    JsonSetter.Value nulls(Parameter parameter) {
        boolean refused = neverNull.test(parameter) || (parameter.getType().isPrimitive() && mustBePresent(parameter));
        return refused ? JsonSetter.Value.forValueNulls(Nulls.FAIL) : JsonSetter.Value.empty();
    }

    private boolean isAlwaysWritten(RecordComponent component) {
        Include rule = Stream.<AnnotatedElement>of(component.getAccessor(), component.getDeclaringRecord())
                .map(element -> element.getAnnotation(JsonInclude.class))
                .filter(Objects::nonNull)
                .map(JsonInclude::value)
                .filter(value -> value != Include.USE_DEFAULTS)
                .findFirst()
                .orElse(inclusion);
        return switch (rule) {
            case ALWAYS, USE_DEFAULTS -> true;
            case NON_NULL, NON_ABSENT, NON_EMPTY -> component.getType().isPrimitive();
            default -> false;
        };
    }

    // Only the canonical constructor counts, since a creator that the user wrote has rules of its own.
    private static @Nullable RecordComponent mandatoryComponent(Parameter parameter) {
        Executable constructor = parameter.getDeclaringExecutable();
        RecordComponent[] components = constructor.getDeclaringClass().getRecordComponents();
        if (components == null
                || !Arrays.equals(
                        constructor.getParameterTypes(),
                        Stream.of(components).map(RecordComponent::getType).toArray())) {
            return null;
        }
        RecordComponent component =
                components[List.of(constructor.getParameters()).indexOf(parameter)];
        return isOptional(component) ? null : component;
    }

    private static boolean isOptional(RecordComponent component) {
        return component.getType().getName().startsWith(Optional.class.getName())
                || Stream.of(component.getAnnotatedType(), component.getAccessor())
                        .flatMap(element -> Stream.of(element.getAnnotations()))
                        .anyMatch(annotation ->
                                OPTIONAL.contains(annotation.annotationType().getSimpleName()));
    }
}
