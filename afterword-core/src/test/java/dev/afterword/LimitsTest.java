package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Input at each limit works; past it, Java and SQL both refuse, and Java leaves the transaction usable. The build runs
 * this in a heap of 128 MB.
 */
class LimitsTest {
    private static final OutboxQueue<byte[]> RAW = OutboxQueue.raw("raw");
    private static final int PAYLOAD = 8 << 20;

    @RegisterExtension
    final Fixture f = new Fixture();

    private static Draft withHeaders(int count) {
        Draft draft = NUMBERS.message(1);
        for (int i = 0; i < count; i++) {
            draft = draft.withHeader("h" + i, "");
        }
        return draft;
    }

    private static Draft nested(int depth) {
        return RAW.message(("[".repeat(depth) + "]".repeat(depth)).getBytes(UTF_8));
    }

    @Test
    void inputAtEachLimitIsDelivered() {
        String longest = new Random(1)
                .ints(500, 0x10000, 0x1FFFF)
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
        List.of(
                        RAW.message(new byte[PAYLOAD]).withContentType("image/png"),
                        OutboxQueue.of("q".repeat(200), Integer.class)
                                .message(1)
                                .withKey(longest)
                                .withDedupeKey(longest),
                        NUMBERS.message(1).withHeader("h", "x".repeat(32_767)),
                        RAW.message(('"' + "x".repeat(PAYLOAD - 5) + "€\"").getBytes(UTF_8)),
                        withHeaders(100),
                        nested(500))
                .forEach(f::stage);
        f.stage(100_000, NUMBERS::message);
        // More than the heap holds.
        f.db.execute(
                "select afterword.stage('raw', to_json(repeat('é', ?))) from generate_series(1, 20)", PAYLOAD / 2 - 1);

        assertThat(f.outbox
                        .relay()
                        .route(OutboxQueue.raw("*"), message -> {})
                        .drain()
                        .delivered())
                .isEqualTo(100_026);
    }

    @Test
    void javaRefusesBeforeAnySqlRuns() throws SQLException {
        Connection tx = f.db.begin();
        var cases = new LinkedHashMap<Supplier<Draft>, String>();
        cases.put(() -> RAW.message(new byte[PAYLOAD + 1]).withContentType("image/png"), "limit of 8 MiB");
        cases.put(() -> RAW.message(null), "payload for queue raw is null");
        cases.put(() -> RAW.message("{\"secret\": ".getBytes(UTF_8)), "is not JSON");
        cases.put(() -> RAW.message("1 2".getBytes(UTF_8)), "more than one value");
        cases.put(() -> RAW.message(new byte[] {'"', (byte) 0xff, '"'}), "not UTF-8");
        cases.put(() -> nested(501), "nesting depth");
        cases.put(() -> nested(PAYLOAD / 2), "nesting depth");
        cases.put(() -> OutboxQueue.of("has space", Integer.class).message(1), "'has space' is not valid");
        cases.put(() -> OutboxQueue.raw("q".repeat(201)).message(new byte[0]), "1 to 200");
        cases.put(() -> OutboxQueue.raw("a.*").message(new byte[0]), "is a pattern");
        cases.put(() -> NUMBERS.message(1).withKey("k".repeat(501)), "from 1 to 500");
        cases.put(() -> NUMBERS.message(1).withDedupeKey("a\0"), "holds a NUL");
        cases.put(() -> NUMBERS.message(1).withKey("k").withPriority(1), "cannot go with");
        cases.put(() -> NUMBERS.message(1).withDeliverAt(Instant.MAX), "100 years");
        cases.put(() -> NUMBERS.message(1).withHeader("h", "secret\r\nx: y"), "control character");
        cases.put(() -> NUMBERS.message(1).withHeader("h", "\ud800"), "surrogate");
        cases.put(() -> NUMBERS.message(1).withHeader("h", "x".repeat(32_768)), "size of the headers");
        cases.put(() -> NUMBERS.message(1).withContentType("pdf"), "content type");
        cases.put(() -> withHeaders(101), "number of headers");
        cases.forEach((draft, cause) -> assertThatThrownBy(() -> f.outbox.stage(tx, draft.get()))
                .hasMessageContaining(cause)
                .hasMessageNotContaining("secret"));
        assertThatThrownBy(() -> f.outbox.stageAll(tx, Collections.nCopies(100_001, NUMBERS.message(1))))
                .hasMessageContaining("100000");
        Draft large = RAW.message(new byte[PAYLOAD]).withContentType("image/png");
        assertThatThrownBy(() -> f.outbox.stageAll(tx, Collections.nCopies(33, large)))
                .hasMessageContaining("bytes of payload");

        f.outbox.stage(tx, NUMBERS, 1);
        tx.commit();
        assertThat(f.count("pending")).isOne();
    }

    @Test
    void sqlRefusesTheSame() {
        var cases = new LinkedHashMap<String, String>();
        cases.put("null, '1'", "queue name is null");
        cases.put("'', '1'", "is not valid");
        cases.put("e'a\\n', '1'", "is not valid");
        cases.put("repeat('q', 201), '1'", "1 to 200");
        cases.put("'q', null", "payload is null");
        cases.put("'q', '{'", "invalid input syntax for type json");
        cases.put("'q', to_json(repeat('x', 8388607))", "limit of 8 MiB");
        cases.put("'q', '1', tenant => ''", "tenant must have");
        cases.put("'q', '1', replace_key => ''", "replace key must have");
        cases.put("'q', '1', key => ''", "1 to 500");
        cases.put("'q', '1', dedupe_key => repeat('k', 501)", "1 to 500");
        cases.put("'q', '1', key => 'k', deliver_at => now()", "cannot go with");
        cases.put("'q', '1', deliver_at => 'infinity'", "100 years");
        cases.put("'q', '1', content_type => 'pdf'", "content type");
        cases.put("'q', '1', headers => '[]'", "object of strings");
        cases.put("'q', '1', headers => '{\"a\": 1}'", "object of strings");
        cases.put("'q', '1', headers => '{\"a b\": \"\"}'", "HTTP token");
        cases.put("'q', '1', headers => '{\"a\": \"\\n\"}'", "control character");
        cases.put("'q', '1', headers => jsonb_build_object('h', repeat('x', 32768))", "32768 bytes");
        cases.put(
                "'q', '1', headers => (select jsonb_object_agg(n, ''::text) from generate_series(0, 100) n)",
                "100 headers");
        cases.forEach((arguments, cause) -> assertThatThrownBy(
                        () -> f.db.execute("select afterword.stage(" + arguments + ")"))
                .hasMessageContaining(cause));
        assertThatThrownBy(() -> f.db.execute("select afterword.stage_many('{a,b}', '{1}')"))
                .hasMessageContaining("payload is null");
    }
}
