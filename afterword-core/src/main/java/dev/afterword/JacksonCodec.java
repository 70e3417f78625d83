package dev.afterword;

import com.fasterxml.jackson.annotation.JsonSetter;
import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.exc.InvalidDefinitionException;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.AnnotationIntrospectorPair;
import tools.jackson.databind.introspect.NopAnnotationIntrospector;

/** Turns payloads into JSON and back with Jackson 3. */
final class JacksonCodec implements JsonCodec {
    private final ObjectMapper mapper;
    private final ObjectMapper strict;

    JacksonCodec(ObjectMapper mapper) {
        this(mapper, RequiredFields.NONE);
    }

    private JacksonCodec(ObjectMapper mapper, Predicate<Parameter> neverNull) {
        this.mapper = mapper;
        var fields = new RequiredFields(
                mapper.serializationConfig().getDefaultPropertyInclusion().getValueInclusion(), neverNull);
        strict = mapper.rebuild()
                .annotationIntrospector(new AnnotationIntrospectorPair(
                        new Required(fields), mapper.deserializationConfig().getAnnotationIntrospector()))
                .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
                .build();
    }

    @Override
    public byte[] encode(Object value) {
        try {
            return mapper.writeValueAsBytes(value);
        } catch (JacksonException e) {
            throw new IllegalArgumentException(
                    "A " + value.getClass().getName() + " cannot be written as JSON: " + e.getOriginalMessage(), e);
        }
    }

    @Override
    public Object decode(byte[] json, Type type) {
        String problem;
        try {
            Object value = strict.readValue(json, strict.constructType(type));
            if (value != null) {
                return value;
            }
            problem = "it is null";
        } catch (JacksonException e) {
            problem = describe(e);
        }
        throw new RejectedException("The payload cannot be decoded as " + type.getTypeName() + ": " + problem);
    }

    @Override
    public JsonCodec requiring(Predicate<Parameter> required) {
        return new JacksonCodec(mapper, required);
    }

    // Most of Jackson's own texts quote the input.
    private static String describe(JacksonException e) {
        if (e instanceof StreamConstraintsException || e instanceof InvalidDefinitionException) {
            return e.getOriginalMessage();
        }
        String path = e.getPath().stream()
                .map(step ->
                        step.getPropertyName() == null ? "[" + step.getIndex() + "]" : "." + step.getPropertyName())
                .collect(Collectors.joining("", "$", ""));
        return e instanceof StreamReadException && e.getPath().isEmpty()
                ? "it is not valid JSON"
                : "the value at " + path + " is missing or does not fit";
    }

    /** Tells Jackson of the required fields, as if they were annotated. */
    @SuppressWarnings("serial") // it is never serialized
    private static final class Required extends NopAnnotationIntrospector {
        private final RequiredFields fields;

        Required(RequiredFields fields) {
            this.fields = fields;
        }

        @Override
        public @Nullable Boolean hasRequiredMarker(MapperConfig<?> config, AnnotatedMember member) {
            return parameter(member).filter(fields::mustBePresent).isPresent() ? true : null;
        }

        @Override
        public JsonSetter.Value findSetterInfo(MapperConfig<?> config, Annotated member) {
            return parameter(member).map(fields::nulls).orElseGet(JsonSetter.Value::empty);
        }

        private static Optional<Parameter> parameter(Annotated member) {
            return member instanceof AnnotatedParameter parameter
                            && parameter.getMember() instanceof Constructor<?> constructor
                    ? Optional.of(constructor.getParameters()[parameter.getIndex()])
                    : Optional.empty();
        }
    }
}
