package dev.afterword.internal.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStreamReader;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.json.JsonMapper;

/** Afterword's own JSON, which a user's settings must not change. */
public final class Json {
    public static final JsonMapper MAPPER = JsonMapper.shared();

    private static final TypeReference<Map<String, String>> HEADERS = new TypeReference<>() {};

    private Json() {}

    public static @Nullable String ofHeaders(Map<String, String> headers) {
        return headers.isEmpty() ? null : MAPPER.writeValueAsString(headers);
    }

    public static Map<String, String> toHeaders(@Nullable String json) {
        return json == null ? Map.of() : Map.copyOf(MAPPER.readValue(json, HEADERS));
    }

    /** Why these bytes are not one JSON value in UTF-8, if they are not. It never quotes them. */
    public static @Nullable String problemWith(byte[] bytes) {
        try (var parser =
                MAPPER.createParser(new InputStreamReader(new ByteArrayInputStream(bytes), UTF_8.newDecoder()))) {
            if (parser.nextToken() == null) {
                return "it is empty";
            }
            parser.skipChildren();
            return parser.nextToken() == null ? null : "it holds more than one value";
        } catch (JacksonIOException e) {
            return "it is not UTF-8";
        } catch (StreamConstraintsException e) {
            return e.getOriginalMessage();
        } catch (JacksonException e) {
            var place = e.getLocation();
            return place == null
                    ? "its syntax is wrong"
                    : "its syntax is wrong at line " + place.getLineNr() + ", column " + place.getColumnNr();
        }
    }
}
