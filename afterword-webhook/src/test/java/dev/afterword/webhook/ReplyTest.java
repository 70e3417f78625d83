package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.Outcome;
import dev.afterword.testsupport.Typos;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyTest extends WithReceiver {
    @ParameterizedTest
    @ValueSource(ints = {200, 201, 202, 204, 299})
    void anySuccessIsADelivery(int status) throws Exception {
        receiver.answer(Receiver.status(status));
        assertThat(send(webhook)).isEqualTo(Outcome.delivered());
    }

    @ParameterizedTest
    @CsvSource({"302,false", "307,false", "400,false", "401,false", "429,true", "500,false", "503,true"})
    void anyOtherStatusIsRetriedAndNotFollowed(int status, boolean overloaded) throws Exception {
        var failure = failureOn(Receiver.reply(status, "not today".getBytes(UTF_8), "Location: /elsewhere"));

        assertThat(failure.statusCode()).isEqualTo(status);
        assertThat(failure.overloaded()).isEqualTo(overloaded);
        assertThat(failure.error()).startsWith("HTTP " + status).endsWith(": not today");
        assertThat(receiver.requests).hasSize(1);
    }

    @Test
    void aSwitchOfProtocolsIsAFailureThatEndsItsConnection() throws Exception {
        assertThat(failureOn(Receiver.status(101, "Upgrade: websocket")).error())
                .isEqualTo("HTTP 101");
        eventually(() -> receiver.ended.get() == 1);
    }

    @Test
    void goneIsReportedAsSuch() throws Exception {
        receiver.answer(Receiver.status(410));
        assertThat(send(webhook)).isEqualTo(new Outcome.Gone("HTTP 410", 410));
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 102, 103, 199})
    void anInterimReplyIsNotTheAnswer(int status) throws Exception {
        var failure = failureOn((request, socket) -> {
            Receiver.write(socket, "HTTP/1.1 " + status + " Soon\r\n\r\n");
            Receiver.status(500).answer(request, socket);
        });
        assertThat(failure.statusCode()).isEqualTo(500);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Transfer-Encoding: chunked\r\n\r\nnot a chunk",
                "Content-Length: 1\r\nContent-Length: 2\r\n",
                "Printer Model: 7\r\n"
            })
    void aSuccessStandsThoughWhatFollowsItIsMalformed(String rest) throws Exception {
        receiver.answer((request, socket) -> Receiver.write(socket, "HTTP/1.1 200 OK\r\n" + rest + "\r\n"));
        assertThat(send(webhook)).isEqualTo(Outcome.delivered());
    }

    @Test
    void retryAfterIsPassedOn() throws Exception {
        assertThat(failureOn(Receiver.status(429, "Retry-After: 120")).after()).hasMinutes(2);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Sun, 06 Nov 1994 08:50:00 GMT|60",
                "Sunday, 06-Nov-94 08:50:00 GMT|60",
                "Sun Nov  6 08:50:00 1994|60",
                "99999999999999999999999|2147483647",
                "Sun, 06 Nov 1994 08:00:00 GMT|",
                "Sun, 31 Feb 1995 99:00:00 GMT|",
                "0|",
                "-5|",
                "1.5|",
                "''|",
                "soon|"
            })
    void retryAfterIsReadInEachFormAndNonsenseIsIgnored(String header, Long seconds) {
        assertThat(RetryAfter.parse(header, Instant.parse("1994-11-06T08:49:00Z")))
                .isEqualTo(seconds == null ? null : Duration.ofSeconds(seconds));
    }

    @Test
    void anyRetryAfterIsAWaitOrIsIgnored() {
        Instant now = Instant.parse("1994-11-06T08:49:00Z");
        var headers = Typos.in(
                20_000,
                "120",
                "Sun, 06 Nov 1994 08:50:00 GMT",
                "Sunday, 06-Nov-94 08:50:00 GMT",
                "Sun Nov  6 08:50:00 1994");

        assertThat(headers.stream().map(header -> RetryAfter.parse(header, now)).filter(Objects::nonNull))
                .isNotEmpty()
                .allMatch(wait -> wait.toMillis() > 0);
    }

    @Test
    void theSnippetHidesATokenThatWasMadeForTheAttempt() throws Exception {
        webhook = webhook.builtBy(
                byte[].class, message -> WebhookRequest.json("{}").withHeader("Authorization", "Bearer fresh-T0KEN"));

        assertThat(failureOn(Receiver.reply(401, "fresh-T0KEN has expired".getBytes(UTF_8)))
                        .error())
                .isEqualTo("HTTP 401: *** has expired");
    }

    @Test
    void theSnippetIsShortAndHidesWhatTheReceiverRepeats() throws Exception {
        webhook = Webhook.to(receiver.url() + "/T0KEN-in-path?key=T0KEN%2Bin-query")
                .header("Authorization", "Bearer T0KEN-in-header");
        String page = "Cannot POST /T0KEN-in-path T0KEN+in-query T0KEN-in-header " + "😀".repeat(5000);

        var failure = failureOn(Receiver.reply(404, page.getBytes(UTF_8)));

        assertThat(failure.error())
                .startsWith("HTTP 404: Cannot POST /*** *** *** 😀")
                .endsWith("😀…");
        assertThat(failure.error().codePoints().count()).isLessThan(520);
    }

    @Test
    void cookiesAreNotKept() throws Exception {
        receiver.answer(Receiver.status(200, "Set-Cookie: session=1"));
        send(webhook);
        send(webhook);
        assertThat(receiver.last().header("cookie")).isNull();
    }

    @Test
    void aRefusalCountsThoughTheRequestWasNeverRead() throws Exception {
        receiver.answer((request, socket) -> {
            Receiver.status(413).answer(request, socket);
            new CountDownLatch(1).await();
        });

        Outcome outcome = send(webhook, message("x".repeat(8 << 20), Map.of()));

        assertThat(((Outcome.Retry) outcome).statusCode()).isEqualTo(413);
    }
}
