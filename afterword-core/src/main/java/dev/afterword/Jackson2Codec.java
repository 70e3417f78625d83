package dev.afterword;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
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
import java.lang.reflect.Executable;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Turns payloads into JSON and back with Jackson 2, which is what Spring Boot 3 and many other applications use. */
record Jackson2Codec(ObjectMapper mapper) implements JsonCodec {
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
            value = mapper.readerFor(mapper.constructType(type)).readValue(json);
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
        ObjectMapper strict = mapper.copy().disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT);
        strict.setConfig(strict.getDeserializationConfig().withInsertedAnnotationIntrospector(new Required(required)));
        return new Jackson2Codec(strict);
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

    @SuppressWarnings("serial") // it is never serialized
    private static final class Required extends NopAnnotationIntrospector {
        private final Predicate<Parameter> required;

        Required(Predicate<Parameter> required) {
            this.required = required;
        }

        @Override
        public @Nullable Boolean hasRequiredMarker(AnnotatedMember member) {
            return applies(member) ? true : null;
        }

        @Override
        public JsonSetter.Value findSetterInfo(Annotated member) {
            return applies(member) ? JsonSetter.Value.forValueNulls(Nulls.FAIL) : JsonSetter.Value.empty();
        }

        private boolean applies(Annotated member) {
            return member instanceof AnnotatedParameter parameter
                    && parameter.getMember() instanceof Executable creator
                    && required.test(creator.getParameters()[parameter.getIndex()]);
        }
    }
}
