package dev.afterword.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.RejectedException;
import dev.afterword.testsupport.Typos;
import java.net.URI;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestTest extends WithReceiver {
    private static final String ODD_JSON = "{ \"é\":1e3,  \"a\":1.10,\"a\":\"😀\"}";

    record Order(long orderId) {}

    @Test
    void theTopicGoesAlongButNoInternalContextDoes() throws Exception {
        Message<byte[]> staged = message("{}", Map.of("baggage", "user=7"));
        var published = new Message<>(
                staged.id(),
                "orders",
                null,
                0,
                staged.payload(),
                Message.JSON,
                staged.headers(),
                staged.stagedAt(),
                1,
                false,
                "order.paid",
                "acme");

        send(webhook.cloudEvents("/shop"), published);

        assertThat(receiver.last().header("afterword-topic")).isEqualTo("order.paid");
        assertThat(receiver.last().header("ce-type")).isEqualTo("order.paid");
        assertThat(receiver.last().headers().toString()).doesNotContain("acme", "user=7");
    }

    @Test
    void theOfficialLibraryVerifiesTheExactBytesWithEitherSecret() throws Exception {
        String old = WebhookSecret.generate();
        var message = message(ODD_JSON, Map.of());

        assertThat(send(webhook.signedWith(SECRET, old), message)).isEqualTo(Outcome.delivered());

        var request = receiver.last();
        assertThat(request.line()).isEqualTo("POST /hook HTTP/1.1");
        assertThat(request.body()).isEqualTo(message.payload());
        assertThat(request.header("content-type")).isEqualTo("application/json");
        new com.standardwebhooks.Webhook(SECRET).verify(ODD_JSON, request.headers());
        new com.standardwebhooks.Webhook(old).verify(ODD_JSON, request.headers());
        assertThat(WebhookVerifier.of(old).verify(request::header, request.body()))
                .isEqualTo(message.id().toString());
    }

    @Test
    void aLaterAttemptKeepsTheIdAndIsSignedAnew() throws Exception {
        var message = message(ODD_JSON, Map.of());
        Webhook signed = webhook.signedWith(SECRET);
        send(signed, message);
        var first = receiver.last();
        eventually(() -> Instant.now().getEpochSecond() > Long.parseLong(first.header("webhook-timestamp")));

        send(signed, message);

        var second = receiver.last();
        assertThat(second.header("webhook-id")).isEqualTo(first.header("webhook-id"));
        assertThat(second.header("webhook-signature")).isNotEqualTo(first.header("webhook-signature"));
        assertThat(second.header("webhook-timestamp")).isGreaterThan(first.header("webhook-timestamp"));
        assertThat(second.body()).isEqualTo(first.body());
        new com.standardwebhooks.Webhook(SECRET).verify(ODD_JSON, second.headers());
    }

    @Test
    void aMessageCannotSetSigningFramingOrAuthHeaders() throws Exception {
        var headers = new HashMap<String, String>();
        Stream.of("Webhook-Id", "webhook-signature", "WEBHOOK-TIMESTAMP", "Host", "Content-Length", "Content-Type")
                .forEach(name -> headers.put(name, "forged"));
        Stream.of("Transfer-Encoding", "Connection", "Expect", "authorization", "Cookie", "x-api-key", "once")
                .forEach(name -> headers.put(name, "forged"));
        headers.put("X-Note", "Grüße 😀");

        send(webhook.header("X-Api-Key", "ours").idempotencyHeader("Once"), message("{}", headers));

        assertThat(receiver.last().headers().toString()).doesNotContain("forged");
        assertThat(receiver.last().header("x-api-key")).isEqualTo("ours");
        assertThat(receiver.last().header("x-note")).isEqualTo("Grüße 😀");
    }

    @Test
    void theLargestHeadersAndAnEmptyBodyAreSent() throws Exception {
        assertThat(send(webhook, message("", Map.of("big", "x".repeat(32_000)))))
                .isEqualTo(Outcome.delivered());

        assertThat(receiver.last().header("big")).hasSize(32_000);
        assertThat(receiver.last().header("content-length")).isEqualTo("0");
    }

    @Test
    void theUrlGoesOutAsWrittenAndItsUserBecomesBasicAuth() throws Exception {
        send(Webhook.to(" " + receiver.url().replace("//", "//me:p%40ss+1@") + "/a%2Fb//c?x=%26&y=a+b&z#part\r\n"));

        assertThat(receiver.last().line()).isEqualTo("POST /a%2Fb//c?x=%26&y=a+b&z HTTP/1.1");
        assertThat(receiver.last().header("authorization")).isEqualTo(basic("me:p@ss+1"));
        send(Webhook.to(receiver.url()));
        assertThat(receiver.last().line()).isEqualTo("POST / HTTP/1.1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"print_shop", "printer.1"})
    void aContainersNameIsAHostLikeAnyOther(String host) throws Exception {
        String url = receiver.url().replace("127.0.0.1", host);

        assertThat(send(Webhook.to(url))).isEqualTo(Outcome.delivered());
        assertThat("http://" + receiver.last().header("host")).isEqualTo(url);
    }

    @Test
    void anyPathAndQueryIsRefusedClearlyOrSentAsWritten() throws Exception {
        open(webhook);
        for (String typed : Typos.in(400, "a/../b%2F;c//d?k=%FF&e=é", "%00/./..?=&&+")) {
            String url = receiver.url() + "/" + typed;
            Webhook accepted;
            try {
                accepted = Webhook.to(url);
            } catch (IllegalArgumentException refusal) {
                assertThat(refusal).hasMessageStartingWith("The webhook URL").hasNoCause();
                continue;
            }
            assertThat(send(accepted)).as(url).isEqualTo(Outcome.delivered());
            String target = URI.create(url.strip())
                    .toASCIIString()
                    .substring(receiver.url().length());
            assertThat(receiver.last().line()).isEqualTo("POST " + target.replaceAll("#.*", "") + " HTTP/1.1");
        }
    }

    @Test
    void aPrintJobIsBuiltAtSendTimeAndItsRepeatCountsAsDelivered() throws Exception {
        var keys = new HashSet<String>();
        receiver.answer((request, socket) -> Receiver.status(
                        !basic("api-key:").equals(request.header("authorization"))
                                ? 401
                                : keys.add(request.header("x-idempotency-key")) ? 201 : 409)
                .answer(request, socket));
        Webhook printer = webhook.signedWith(SECRET)
                .basicAuth("api-key", "")
                .idempotencyHeader("X-Idempotency-Key")
                .deliveredOn(409)
                .builtBy(
                        Order.class,
                        order -> WebhookRequest.json(
                                        "{\"title\":" + order.payload().orderId() + "}")
                                .withHeader("X-Tray", "2"));
        var message = message("{\"orderId\":42}", Map.of());

        assertThat(List.of(send(printer, message), send(printer, message))).containsOnly(Outcome.delivered());

        assertThat(keys).containsExactly(message.id().toString());
        assertThat(receiver.last().header("x-tray")).isEqualTo("2");
        new com.standardwebhooks.Webhook(SECRET)
                .verify("{\"title\":42}", receiver.last().headers());
        assertThatThrownBy(() -> send(printer, message("[]", Map.of()))).isInstanceOf(RejectedException.class);
    }

    @Test
    void cloudEventsAttributesArePercentEncodedAndTheIdentityIsOurs() throws Exception {
        var message = message("{}", Map.of("ce_subject", "5% \"€\"", "CE-ID", "x", "ce-datacontenttype", "x/y"));

        send(webhook.cloudEvents("/shop"), message);

        var attributes = new HashMap<>(receiver.last().headers());
        attributes.keySet().removeIf(name -> !name.startsWith("ce"));
        assertThat(attributes)
                .isEqualTo(Map.of(
                        "ce-specversion", List.of("1.0"),
                        "ce-id", List.of(message.id().toString()),
                        "ce-source", List.of("/shop"),
                        "ce-type", List.of("orders"),
                        "ce-time", List.of("2026-03-04T05:06:07Z"),
                        "ce-partitionkey", List.of("order%207"),
                        "ce-subject", List.of("5%25%20%22%E2%82%AC%22")));
    }
}
