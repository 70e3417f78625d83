package dev.afterword;

import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.util.function.Predicate;
import tools.jackson.databind.ObjectMapper;

/** Turns typed payloads into JSON and back. Implementations are thread-safe. */
public interface JsonCodec {
    /** Jackson's defaults, except that unknown fields are ignored, so that producers may deploy first. */
    static JsonCodec standard() {
        return StandardCodec.INSTANCE;
    }

    /** Uses your own mapper of Jackson 3. */
    static JsonCodec of(ObjectMapper mapper) {
        return new JacksonCodec(mapper);
    }

    /** Uses your own mapper of Jackson 2. */
    static JsonCodec ofJackson2(com.fasterxml.jackson.databind.ObjectMapper mapper) {
        return new Jackson2Codec(mapper);
    }

    byte[] encode(Object value);

    /**
     * Reads JSON as this type. The built-in codecs refuse JSON that lacks a component of a record, unless that is {@code
     * Optional} or {@code @Nullable}, and JSON that has a fraction for an integer.
     *
     * @throws RejectedException if it does not fit; the text says where, and does not quote the payload
     */
    Object decode(byte[] json, Type type);

    /**
     * For the schema of a {@link Job}: a codec that also refuses JSON in which such a parameter of a constructor is
     * missing or null. By default it is this codec.
     */
    default JsonCodec requiring(Predicate<Parameter> required) {
        return this;
    }
}
