package dev.afterword;

import java.util.function.Consumer;

/** Decodes a job's payload. On top of what every handler's payload must meet, it refuses nulls and checks constraints. */
final class PayloadReader<P> {
    private final Class<P> type;
    private final JsonCodec json;
    private final String malformed;
    private final Consumer<Object> constraints;

    PayloadReader(Class<P> type, JsonCodec json, String malformed) {
        this.type = type;
        this.json = json.requiring(RequiredFields::isMandatory);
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
