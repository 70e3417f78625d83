package dev.afterword;

import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.exc.InvalidDefinitionException;

/** Turns payloads into JSON and back with Jackson 3. */
record JacksonCodec(ObjectMapper mapper) implements JsonCodec {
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
            Object value = mapper.readValue(json, mapper.constructType(type));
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
        return new JacksonCodec(RequiredFields.in(mapper, required));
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
}
