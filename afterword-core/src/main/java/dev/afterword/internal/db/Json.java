package dev.afterword.internal.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes Afterword's own JSON, which a user's settings must not change.
 *
 * <p>It uses Jackson 2, because Jackson 3 does not load beside the older jackson-annotations that many applications,
 * such as those on Spring Boot 3.5.0, are bound to.
 */
public final class Json {
    /** How deep a payload may nest. Jackson 3 reads no deeper. */
    private static final int MOST_LEVELS = 500;

    /** Writes times as ISO 8601, and ignores unknown fields, so that older code can read what newer code wrote. */
    public static final JsonMapper MAPPER = JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxNestingDepth(MOST_LEVELS)
                            .build())
                    .build())
            .addModules(new JavaTimeModule(), new Jdk8Module())
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS, SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
            .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private static final TypeReference<Map<String, String>> HEADERS = new TypeReference<>() {};

    private Json() {}

    private interface Call<T> {
        T get() throws IOException;
    }

    public static String write(Object value) {
        return unchecked(() -> MAPPER.writeValueAsString(value));
    }

    public static <T> T read(String json, Class<T> type) {
        return unchecked(() -> MAPPER.readValue(json, type));
    }

    public static <T> T read(byte[] json, Class<T> type) {
        return unchecked(() -> MAPPER.readValue(json, type));
    }

    public static JsonNode tree(String json) {
        return unchecked(() -> MAPPER.readTree(json));
    }

    public static @Nullable String ofHeaders(Map<String, String> headers) {
        return headers.isEmpty() ? null : write(headers);
    }

    public static Map<String, String> toHeaders(@Nullable String json) {
        return json == null ? Map.of() : Map.copyOf(unchecked(() -> MAPPER.readValue(json, HEADERS)));
    }

    /** Why these bytes are not one JSON value in UTF-8, if they are not. It never quotes them. */
    public static @Nullable String problemWith(byte[] bytes) {
        // Most payloads are small, and clearing a reader's usual buffer would cost as much as checking them.
        var text = Channels.newReader(
                Channels.newChannel(new ByteArrayInputStream(bytes)), UTF_8.newDecoder(), Math.min(bytes.length, 8192));
        try (var parser = MAPPER.createParser(text)) {
            if (parser.nextToken() == null) {
                return "it is empty";
            }
            parser.skipChildren();
            return parser.nextToken() == null ? null : "it holds more than one value";
        } catch (StreamConstraintsException e) {
            return e.getOriginalMessage();
        } catch (JsonProcessingException e) {
            var location = e.getLocation();
            return location == null
                    ? "its syntax is wrong"
                    : "its syntax is wrong at line " + location.getLineNr() + ", column " + location.getColumnNr();
        } catch (IOException e) {
            return "it is not UTF-8";
        }
    }

    private static <T> T unchecked(Call<T> call) {
        try {
            return call.get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
