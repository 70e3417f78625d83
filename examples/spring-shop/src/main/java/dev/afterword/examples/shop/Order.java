package dev.afterword.examples.shop;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of Shopify's order that the shop uses. */
record Order(
        Long id,
        String name,
        @JsonProperty("updated_at") OffsetDateTime updatedAt,
        @JsonProperty("line_items") List<Line> lines,
        @JsonProperty("financial_status") @Nullable String financialStatus,
        @JsonProperty("total_price") @Nullable BigDecimal total) {

    Order {
        if (Stream.of(id, name, updatedAt, lines).anyMatch(Objects::isNull)) {
            throw new IllegalArgumentException("An order needs id, name, updated_at and line_items");
        }
    }

    boolean awaitsPayment() {
        return "pending".equals(financialStatus);
    }

    boolean isPaid() {
        return "paid".equals(financialStatus);
    }

    long totalCents() {
        return Objects.requireNonNull(total, "A paid order needs total_price")
                .movePointRight(2)
                .longValueExact();
    }

    record Line(String title, int quantity) {}
}
