package dev.afterword.aws;

import static dev.afterword.aws.Sends.message;
import static dev.afterword.aws.Sends.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.afterword.Outcome;
import dev.afterword.test.DestinationContract;
import dev.afterword.testsupport.TcpProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.api.Test;

/** Against a mock that speaks SNS's query protocol, and holds requests to the documented limits. */
class SnsTest extends DestinationContract {
    @Override
    protected Target openTarget(String queueName) throws IOException {
        return new MockTopic();
    }

    @Test
    void eachEntryOfABatchHasItsOwnOutcome() throws Exception {
        try (var topic = new MockTopic()) {
            List<Outcome> outcomes = send(
                    topic.destination(),
                    List.of(
                            message("1"),
                            message("fail InternalError"),
                            message("fail InvalidParameter"),
                            message("2".repeat(300_000)),
                            message("3")));

            assertThat(outcomes)
                    .extracting(outcome -> outcome.getClass().getSimpleName())
                    .containsExactly("Delivered", "Retry", "Rejected", "Rejected", "Delivered");
        }
    }

    @Test
    void aRefusedRequestIsTriedAgainEntryByEntry() throws Exception {
        try (var topic = new MockTopic()) {
            List<Outcome> outcomes =
                    send(topic.destination(), List.of(message("1"), message("refuse InvalidParameter"), message("2")));

            assertThat(outcomes)
                    .extracting(outcome -> outcome.getClass().getSimpleName())
                    .containsExactly("Delivered", "Rejected", "Delivered");
        }
    }

    @Test
    void throttlingSlowsTheQueueAndAMissingRightOpensTheBreaker() throws Exception {
        try (var topic = new MockTopic()) {
            assertThat(send(topic.destination(), List.of(message("refuse Throttling")))
                            .get(0))
                    .isInstanceOfSatisfying(
                            Outcome.Retry.class,
                            retry -> assertThat(retry.overloaded()).isTrue());
            assertThat(send(topic.destination(), List.of(message("refuse AuthorizationError")))
                            .get(0))
                    .isInstanceOf(Outcome.Unreachable.class);
        }
    }

    /** A payload "fail CODE" fails its entry with that code, and "refuse CODE" the whole request. */
    private static final class MockTopic implements Target {
        private static final String ARN = "arn:aws:sns:eu-west-1:000000000000:orders.fifo";

        private final List<Arrival> arrivals = new CopyOnWriteArrayList<>();
        private final HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 50);
        private TcpProxy front = new TcpProxy(server.getAddress().getPort());

        MockTopic() throws IOException {
            server.createContext("/", exchange -> {
                Map<String, String> form = Stream.of(
                                new String(exchange.getRequestBody().readAllBytes(), UTF_8).split("&"))
                        .map(field -> field.split("=", 2))
                        .filter(field -> field.length == 2)
                        .collect(Collectors.toMap(field -> field[0], field -> URLDecoder.decode(field[1], UTF_8)));
                String reply = answer(form);
                exchange.sendResponseHeaders(reply.startsWith("<Error") ? 400 : 200, reply.length());
                exchange.getResponseBody().write(reply.getBytes(UTF_8));
                exchange.close();
            });
            server.start();
        }

        private String answer(Map<String, String> form) {
            if (!form.get("TopicArn").equals(ARN)) {
                return error("NotFound");
            }
            List<String> entries = IntStream.rangeClosed(1, 11)
                    .mapToObj(n -> "PublishBatchRequestEntries.member." + n + ".")
                    .filter(entry -> form.containsKey(entry + "Id"))
                    .toList();
            List<String> bodies =
                    entries.stream().map(entry -> form.get(entry + "Message")).toList();
            if (entries.size() > 10) {
                return error("TooManyEntriesInBatchRequest");
            }
            if (String.join("", bodies).getBytes(UTF_8).length > 256 << 10) {
                return error(entries.size() == 1 ? "BatchRequestTooLong" : "TheSenderShouldHaveSplitThis");
            }
            return bodies.stream()
                    .filter(body -> body.startsWith("refuse "))
                    .findFirst()
                    .map(body -> error(body.substring("refuse ".length())))
                    .orElseGet(() -> publish(form, entries));
        }

        private String publish(Map<String, String> form, List<String> entries) {
            var sent = new StringBuilder();
            var failed = new StringBuilder();
            for (String entry : entries) {
                String body = form.getOrDefault(entry + "MessageGroupId", "").matches("[!-~]{1,128}")
                        ? form.get(entry + "Message")
                        : "fail InvalidParameter";
                String id = "<member><Id>" + form.get(entry + "Id") + "</Id>";
                if (body.startsWith("fail ")) {
                    failed.append(id + "<Code>" + body.substring("fail ".length()) + "</Code></member>");
                } else {
                    arrivals.add(new Arrival(UUID.fromString(form.get(entry + "MessageDeduplicationId")), body));
                    sent.append(id + "</member>");
                }
            }
            return "<%1$sResponse><%1$sResult><Successful>%2$s</Successful><Failed>%3$s</Failed></%1$sResult></%1$sResponse>"
                    .formatted(form.get("Action"), sent, failed);
        }

        private static String error(String code) {
            return "<ErrorResponse><Error><Code>" + code + "</Code><Message>Refused</Message></Error></ErrorResponse>";
        }

        @Override
        public Sns destination() {
            return Sns.to(ARN).endpoint("http://127.0.0.1:" + front.port()).credentials(Sends.DUMMY);
        }

        @Override
        public List<Arrival> arrivals() {
            return List.copyOf(arrivals);
        }

        @Override
        public void cut() throws Exception {
            front.close();
        }

        @Override
        public void restore() throws IOException {
            front = new TcpProxy(server.getAddress().getPort(), front.port(), ServerSocketFactory.getDefault());
        }

        @Override
        public void close() throws Exception {
            front.close();
            server.stop(0);
        }
    }
}
