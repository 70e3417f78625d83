package dev.afterword;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns payloads into JSON and back with Jackson 2, which is what Spring Boot 3 and many other applications use. */
final class Jackson2Codec implements JsonCodec {
    private final ObjectMapper mapper;
    private final ObjectMapper strict;

    Jackson2Codec(ObjectMapper mapper) {
        this(mapper, RequiredFields.NONE);
    }

    private Jackson2Codec(ObjectMapper mapper, Predicate<Parameter> neverNull) {
        this.mapper = mapper;
        var fields = new RequiredFields(
                mapper.getSerializationConfig().getDefaultPropertyInclusion().getValueInclusion(), neverNull);
        strict = new Copy(mapper).disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT);
        strict.setConfig(strict.getDeserializationConfig().withInsertedAnnotationIntrospector(new Required(fields)));
    }

    @Override
    public byte[] encode(Object value) {
        try {
            return mapper.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(
                    "Jackson cannot write a " + value.getClass().getName() + ": " + e.getOriginalMessage(), e);
        }
    }

    @Override
    public Object decode(byte[] json, Type type) {
        Object value;
        try {
            value = strict.readValue(json, strict.constructType(type));
        } catch (InvalidDefinitionException e) {
            throw rejection(type, e.getOriginalMessage());
        } catch (JsonMappingException e) {
            throw rejection(type, "the value at " + pathOf(e) + " is missing or does not fit");
        } catch (IOException e) {
            throw rejection(type, "it is not valid JSON");
        }
        return Optional.ofNullable(value).orElseThrow(() -> rejection(type, "it is null"));
    }

    @Override
    public JsonCodec requiring(Predicate<Parameter> required) {
        return new Jackson2Codec(mapper, required);
    }

    // With no cause, since Jackson's own texts quote the payload.
    private static RejectedException rejection(Type type, String problem) {
        return new RejectedException("The payload cannot be decoded as " + type.getTypeName() + ": " + problem);
    }

    private static String pathOf(JsonMappingException e) {
        var path = new StringBuilder("$");
        e.getPath()
                .forEach(step -> path.append(
                        step.getFieldName() == null ? "[" + step.getIndex() + "]" : "." + step.getFieldName()));
        return path.toString();
    }

    /** A copy of any mapper. {@code ObjectMapper.copy} throws for an application's own subclass. */
    @SuppressWarnings("serial") // it is never serialized
    private static final class Copy extends ObjectMapper {
        Copy(ObjectMapper original) {
            super(original);
        }
    }

    /** Tells Jackson of the required fields, as if they were annotated. */
    @SuppressWarnings("serial") // it is never serialized
    private static final class Required extends NopAnnotationIntrospector {
        private final RequiredFields fields;

        Required(RequiredFields fields) {
            this.fields = fields;
        }

        @Override
        public @Nullable Boolean hasRequiredMarker(AnnotatedMember member) {
            return parameter(member).filter(fields::mustBePresent).isPresent() ? true : null;
        }

        @Override
        public JsonSetter.Value findSetterInfo(Annotated member) {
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
