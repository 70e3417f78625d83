package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.Outcome;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tests' heap is 64 MiB, and the first OutOfMemoryError ends their JVM. */
class ReplyLimitsTest extends WithReceiver {
    private static final String KILOBYTE = "x".repeat(1000);

    @ParameterizedTest
    @CsvSource({"200,0", "200,1", "200,65536", "500,0", "500,1", "500,65536"})
    void aBodyThatStallsDripsOrNeverEndsIsCutOffAndTheStatusStands(int status, int bytesAtATime) throws Exception {
        receiver.answer((request, socket) -> {
            Receiver.write(socket, "HTTP/1.1 " + status + " Hm\r\nContent-Length: 999999999999\r\n\r\n");
            while (bytesAtATime > 0) {
                Receiver.write(socket, "x".repeat(bytesAtATime));
                Thread.sleep(20);
            }
        });

        Outcome outcome = send(webhook);

        int seen = outcome instanceof Outcome.Retry retry ? retry.statusCode() : 200;
        assertThat(seen).isEqualTo(status);
        assertThat(outcome).isInstanceOf(status == 200 ? Outcome.Delivered.class : Outcome.Retry.class);
        eventually(() -> receiver.ended.get() == 1);
    }

    @Test
    void aBodyAtTheLimitKeepsItsConnectionAndOnePastItDoesNot() throws Exception {
        receiver.answer(Receiver.reply(200, new byte[64 << 10]));
        eventually(() ->
                send(webhook).equals(Outcome.delivered()) && receiver.last().number() > 1);

        receiver.answer(Receiver.reply(200, new byte[(64 << 10) + 1]));
        int ended = receiver.ended.get();
        assertThat(send(webhook)).isEqualTo(Outcome.delivered());
        eventually(() -> receiver.ended.get() > ended);
    }

    @Test
    void headersAreReadUpToTheirLimitAndNoFurther() throws Exception {
        String wait = "Retry-After: 60";

        assertThat(failureOn(Receiver.status(429, "Big: " + KILOBYTE.repeat(130), wait))
                        .after())
                .hasMinutes(1);
        assertThat(failureOn(Receiver.status(429, "Big: " + KILOBYTE.repeat(132), wait)))
                .isEqualTo(new Outcome.Retry("HTTP 429", 429, null, true));
    }

    static Stream<Arguments> floods() {
        String chunked = "Transfer-Encoding: chunked\r\n\r\n";
        return Stream.of(
                Arguments.argumentSet("one header", "Big: ", KILOBYTE),
                Arguments.argumentSet("headers", "", "Big: " + KILOBYTE + "\r\n"),
                Arguments.argumentSet("a body", "Content-Length: 999999999999\r\n\r\n", KILOBYTE),
                Arguments.argumentSet("a body of no stated length", "\r\n", KILOBYTE),
                Arguments.argumentSet("chunks", chunked, "3e8\r\n" + KILOBYTE + "\r\n"),
                Arguments.argumentSet("a chunk's extension", chunked + "1;a=", KILOBYTE),
                Arguments.argumentSet("trailers", chunked + "0\r\n", "Big: " + KILOBYTE + "\r\n"));
    }

    @ParameterizedTest
    @MethodSource("floods")
    void endlessRepliesToAllRequestsInFlightAreCutOff(String start, String forEver) throws Exception {
        byte[] flood = forEver.repeat(64).getBytes(UTF_8);
        receiver.answer((request, socket) -> {
            Receiver.write(socket, "HTTP/1.1 500 Hm\r\n" + start);
            while (true) {
                socket.getOutputStream().write(flood);
            }
        });

        var inFlight = new ArrayList<Sent>();
        while (inFlight.size() < open(webhook).capacity().concurrency()) {
            inFlight.add(start(webhook, message("{}", Map.of())));
        }

        for (Sent sent : inFlight) {
            var failure = (Outcome.Retry) sent.outcome.get(60, TimeUnit.SECONDS);
            assertThat(failure.error()).startsWith("HTTP 500").hasSizeLessThan(520);
        }
        eventually(() -> receiver.ended.get() >= inFlight.size());
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void interimRepliesAreSkippedUpToTheirLimit(int kilobytes) throws Exception {
        String hint = "HTTP/1.1 103 Early Hints\r\nLink: " + KILOBYTE.repeat(kilobytes) + "\r\n\r\n";
        receiver.answer((request, socket) -> {
            Receiver.write(socket, hint);
            Receiver.status(204).answer(request, socket);
        });
        assertThat(send(webhook)).isEqualTo(Outcome.delivered());

        var failure = failureOn((request, socket) -> {
            while (true) {
                Receiver.write(socket, hint);
            }
        });

        assertThat(failure.error()).contains("more than 128 KiB of interim replies");
    }
}
