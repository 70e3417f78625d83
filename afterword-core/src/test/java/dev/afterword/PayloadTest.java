package dev.afterword;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.json.JsonMapper;

/** How a payload may gain, lose and rename a field, under both versions of Jackson. */
class PayloadTest {
    record Paid(long amountCents, String note) {}

    record Basket(List<Paid> payments) {}

    record Evolved(
            @JsonAlias("amount") long amountCents, @Nullable String currency) {}

    record Id(@JsonValue String value) {
        @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
        Id {}
    }

    record Annotated(
            Id id,
            @JsonInclude(Include.NON_NULL) String note,
            @JsonInclude(Include.NON_DEFAULT) int count,
            @JsonIgnore String secret) {}

    @SuppressWarnings("serial")
    private static final class OwnMapper extends ObjectMapper {}

    static List<JsonCodec> codecs() {
        return List.of(
                JsonCodec.standard(),
                JsonCodec.of(new JsonMapper()),
                JsonCodec.ofJackson2(new OwnMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)));
    }

    static List<JsonCodec> codecsThatLeaveOutNulls() {
        return List.of(
                JsonCodec.of(JsonMapper.builder()
                        .changeDefaultPropertyInclusion(rule -> rule.withValueInclusion(Include.NON_NULL))
                        .build()),
                JsonCodec.ofJackson2(new ObjectMapper().setDefaultPropertyInclusion(Include.NON_NULL)));
    }

    private static Object read(JsonCodec codec, String json, Class<?> type) {
        return codec.decode(json.replace('\'', '"').getBytes(UTF_8), type);
    }

    private static void assertRefused(JsonCodec codec, String json, Class<?> type, String path) {
        assertThatThrownBy(() -> read(codec, json, type))
                .isInstanceOf(RejectedException.class)
                .hasMessageContaining(path)
                .hasMessageNotContaining("49");
    }

    private static void assertSurvives(JsonCodec codec, Object payload) {
        assertThat(codec.decode(codec.encode(payload), payload.getClass())).isEqualTo(payload);
    }

    @ParameterizedTest
    @MethodSource("codecs")
    void refusesWhatWouldBecomeAWrongValue(JsonCodec codec) {
        assertRefused(codec, "{'amount': 4999, 'note': ''}", Paid.class, "$.amountCents");
        assertRefused(codec, "{'amountCents': 4999, 'remark': ''}", Paid.class, "$.note");
        assertRefused(codec, "{'amountCents': null, 'note': ''}", Paid.class, "$.amountCents");
        assertRefused(codec, "{'amountCents': 49.99, 'note': ''}", Paid.class, "$.amountCents");
        assertRefused(codec, "{'payments': [{'note': ''}]}", Basket.class, "$.payments[0].amountCents");
    }

    @ParameterizedTest
    @MethodSource("codecs")
    void readsAnOlderPayloadWhoseFieldsWereRenamedAddedAndDropped(JsonCodec codec) {
        assertThat(read(codec, "{'amount': 4999, 'note': ''}", Evolved.class)).isEqualTo(new Evolved(4999, null));
    }

    @ParameterizedTest
    @MethodSource({"codecs", "codecsThatLeaveOutNulls"})
    void readsWhateverItWroteItself(JsonCodec codec) {
        assertSurvives(codec, new Paid(0, null));
        assertSurvives(codec, new Annotated(new Id("a"), null, 1, null));
        assertRefused(codec, "{'note': ''}", Paid.class, "$.amountCents");
    }

    @Test
    void aHandlerNeverSeesARenamedFieldAsZero() {
        var f = new Fixture();
        try {
            f.stage(OutboxQueue.raw("paid").message("{\"amount\": 4999, \"note\": \"\"}".getBytes(UTF_8)));

            assertThat(f.outbox
                            .relay()
                            .route(OutboxQueue.of("paid", Paid.class), message -> {})
                            .drain())
                    .isEqualTo(new Relay.Drained(0, 0, 1));
        } finally {
            f.db.close();
        }
    }
}
