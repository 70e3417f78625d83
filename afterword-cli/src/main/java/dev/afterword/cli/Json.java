package dev.afterword.cli;

import java.io.Writer;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamWriteFeature;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonWriteFeature;

/** A JSON object for {@code --json} and the log: one line of ASCII, with durations in seconds and times in UTC. */
final class Json {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();

    private final Map<String, @Nullable Object> fields = new LinkedHashMap<>();

    Json with(String name, @Nullable Object value) {
        fields.put(name, value);
        return this;
    }

    /** For a value that is known only once the fields before it have been written. */
    Json withLater(String name, Supplier<@Nullable Object> value) {
        return with(name, value);
    }

    void print(Terminal terminal) {
        writeTo(terminal.out());
        terminal.out().println();
    }

    void writeTo(Writer out) {
        try (JsonGenerator json = FACTORY.createGenerator(ObjectWriteContext.empty(), out)) {
            write(json, this);
        }
    }

    private static void write(JsonGenerator json, @Nullable Object value) {
        if (value instanceof Json object) {
            write(json, object.fields);
        } else if (value instanceof Supplier<?> later) {
            write(json, later.get());
        } else if (value instanceof Map<?, ?> map) {
            json.writeStartObject();
            map.forEach((name, field) -> write(json.writeName(String.valueOf(name)), field));
            json.writeEndObject();
        } else if (value instanceof Stream<?> items) {
            json.writeStartArray();
            items.forEachOrdered(item -> write(json, item));
            json.writeEndArray();
        } else if (value instanceof Number number) {
            json.writeNumber(number.longValue());
        } else if (value instanceof Duration duration) {
            json.writeNumber(BigDecimal.valueOf(duration.toMillis(), 3));
        } else if (value instanceof Boolean flag) {
            json.writeBoolean(flag);
        } else if (value == null) {
            json.writeNull();
        } else {
            json.writeString(value.toString());
        }
    }
}
