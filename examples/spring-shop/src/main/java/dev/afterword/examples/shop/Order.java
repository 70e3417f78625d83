package dev.afterword.examples.shop;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The part of Shopify's order that a ticket shows. */
record Order(
        Long id,
        String name,
        @JsonProperty("updated_at") OffsetDateTime updatedAt,
        @JsonProperty("line_items") List<Line> lines) {

    Order {
        if (Stream.of(id, name, updatedAt, lines).anyMatch(Objects::isNull)) {
            throw new IllegalArgumentException("An order needs id, name, updated_at and line_items");
        }
    }

    record Line(String title, int quantity) {}
}
