package dev.afterword;

import java.util.function.Consumer;

/** Holds a job's payload to its schema. */
final class PayloadReader<P> {
    private final Class<P> type;
    private final JsonCodec json;
    private final String malformed;
    private final Consumer<Object> constraints;

    PayloadReader(Class<P> type, JsonCodec json, String malformed) {
        this.type = type;
        this.json = json instanceof JacksonCodec jackson ? new JacksonCodec(RequiredFields.in(jackson.mapper())) : json;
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

    private static boolean hasValidation() {
        try {
            Class.forName("jakarta.validation.Validation", false, PayloadReader.class.getClassLoader());
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
