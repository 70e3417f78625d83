package dev.afterword;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.AnnotationIntrospectorPair;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;

/** Tells Jackson that a record's components are required. Left alone, it reads a missing id as 0 or null. */
final class RequiredFields extends NopAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    static ObjectMapper in(ObjectMapper mapper) {
        var own = mapper.deserializationConfig().getAnnotationIntrospector();
        return mapper.rebuild()
                .annotationIntrospector(new AnnotationIntrospectorPair(new RequiredFields(), own))
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .build();
    }

    @Override
    public @Nullable Boolean hasRequiredMarker(MapperConfig<?> config, AnnotatedMember member) {
        return isRequired(member) ? true : null;
    }

    @Override
    public JsonSetter.Value findSetterInfo(MapperConfig<?> config, Annotated member) {
        return isRequired(member) ? JsonSetter.Value.forValueNulls(Nulls.FAIL) : JsonSetter.Value.empty();
    }

    private static boolean isRequired(Annotated member) {
        if (!(member instanceof AnnotatedParameter parameter)
                || !parameter.getDeclaringClass().isRecord()) {
            return false;
        }
        // A creator of the user's own has rules of its own.
        RecordComponent[] components = parameter.getDeclaringClass().getRecordComponents();
        Class<?>[] types = Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new);
        return parameter.getMember() instanceof Constructor<?> constructor
                && Arrays.equals(constructor.getParameterTypes(), types)
                && !isOptional(components[parameter.getIndex()]);
    }

    private static boolean isOptional(RecordComponent component) {
        return component.getType().getName().startsWith(Optional.class.getName())
                || Stream.of(component.getAnnotatedType(), component.getAccessor())
                        .flatMap(element -> Stream.of(element.getAnnotations()))
                        .anyMatch(annotation ->
                                annotation.annotationType().getSimpleName().equals("Nullable"));
    }
}
