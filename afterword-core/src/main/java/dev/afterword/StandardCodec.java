package dev.afterword;

import com.fasterxml.jackson.databind.DeserializationFeature;
import dev.afterword.internal.db.Json;
import tools.jackson.databind.json.JsonMapper;

/**
 * Chooses the codec that payloads get by default. That is Jackson 3, except in an application that is bound to a
 * jackson-annotations older than 2.21, where Jackson 3 cannot load. There it is Jackson 2, set up alike.
 */
final class StandardCodec {
    static final JsonCodec INSTANCE = choose();

    private StandardCodec() {}

    static JsonCodec onJackson2() {
        return new Jackson2Codec(Json.MAPPER
                .rebuild()
                .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .build());
    }

    private static JsonCodec choose() {
        try {
            return new JacksonCodec(new JsonMapper());
        } catch (LinkageError annotationsTooOld) {
            return onJackson2();
        }
    }
}
