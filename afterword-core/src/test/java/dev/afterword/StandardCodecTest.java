package dev.afterword;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two services may share a queue while only one of them can load Jackson 3. */
class StandardCodecTest {
    private final List<JsonCodec> codecs = List.of(JsonCodec.standard(), StandardCodec.onJackson2());

    record Order(
            @JsonProperty("order_id") long id,
            Instant at,
            Duration within,
            Optional<String> note,
            DayOfWeek day,
            Map<String, List<Integer>> lines) {}

    @Test
    void bothJacksonsWriteAndReadTheSameJson() {
        var order = new Order(
                42,
                Instant.EPOCH,
                Duration.ofMinutes(5),
                Optional.of("no onions"),
                DayOfWeek.MONDAY,
                Map.of("tea", List.of(1)));
        String json = """
                {"order_id":42,"at":"1970-01-01T00:00:00Z","within":"PT5M","note":"no onions","day":"MONDAY",\
                "lines":{"tea":[1]}}""";

        assertThat(codecs).allSatisfy(codec -> {
            assertThat(codec.encode(order)).asString(UTF_8).isEqualTo(json);
            assertThat(codec.decode(json.replace("}}", "},\"new\":1}").getBytes(UTF_8), Order.class))
                    .isEqualTo(order);
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"order_id\":null}", "{\"order_id\":1} 2", "null", "{"})
    void bothJacksonsRejectTheSameJson(String json) {
        assertThat(codecs)
                .allSatisfy(codec -> assertThatThrownBy(() -> codec.decode(json.getBytes(UTF_8), Order.class))
                        .isInstanceOf(RejectedException.class));
    }
}
