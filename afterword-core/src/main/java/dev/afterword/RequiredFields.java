package dev.afterword;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.AnnotationIntrospectorPair;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;

/** Tells Jackson which parameters of a constructor are required. Left alone, it reads a missing id as 0 or null. */
final class RequiredFields extends NopAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    private final transient Predicate<Parameter> required;

    private RequiredFields(Predicate<Parameter> required) {
        this.required = required;
    }

    static ObjectMapper in(ObjectMapper mapper, Predicate<Parameter> required) {
        var own = mapper.deserializationConfig().getAnnotationIntrospector();
        return mapper.rebuild()
                .annotationIntrospector(new AnnotationIntrospectorPair(new RequiredFields(required), own))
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

    private boolean isRequired(Annotated member) {
        return member instanceof AnnotatedParameter parameter
                && parameter.getMember() instanceof Constructor<?> constructor
                && required.test(constructor.getParameters()[parameter.getIndex()]);
    }
}
