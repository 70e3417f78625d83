package dev.afterword.aws;

import static dev.afterword.aws.Sends.message;
import static dev.afterword.aws.Sends.send;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.destination.Destination;
import dev.afterword.test.DestinationContract;
import dev.afterword.testsupport.TcpProxy;
import dev.afterword.testsupport.Tools;
import java.io.IOException;
import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import javax.net.ServerSocketFactory;
import org.elasticmq.rest.sqs.SQSRestServer;
import org.elasticmq.rest.sqs.SQSRestServerBuilder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.MessageSystemAttributeName;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** Against ElasticMQ, in this JVM. */
class SqsTest extends DestinationContract {
    private static int port;

    private static SQSRestServer server;
    private static SqsClient consumer;

    @BeforeAll
    static void start() throws IOException {
        port = Tools.freePort();
        server = SQSRestServerBuilder.withInterface("127.0.0.1").withPort(port).start();
        server.waitUntilStarted();
        consumer = SqsClient.builder()
                .endpointOverride(URI.create("http://127.0.0.1:" + port))
                .region(Region.EU_WEST_1)
                .credentialsProvider(Sends.DUMMY)
                .build();
    }

    @AfterAll
    static void stop() {
        consumer.close();
        server.stopAndWait();
    }

    @Override
    protected Target openTarget(String queueName) throws IOException {
        return new TestQueue(queueName + ".fifo");
    }

    @Test
    void aRepeatIsDroppedByAFifoQueueButAReplayIsNot() throws Exception {
        Message<byte[]> first = message("order-1", "1".getBytes(UTF_8), Map.of());
        var replay = new Message<>(
                first.id(), "q", "order-1", 0, first.payload(), Message.JSON, Map.of(), first.stagedAt(), 1, true);
        try (var queue = new TestQueue("replays.fifo")) {
            for (Message<byte[]> each : List.of(first, first, replay)) {
                assertThat(send(queue.destination(), List.of(each))).containsExactly(Outcome.delivered());
            }

            assertThat(queue.received())
                    .extracting(one -> one.attributes().get(MessageSystemAttributeName.MESSAGE_GROUP_ID))
                    .containsExactly("order-1", "order-1");
        }
    }

    @Test
    void bytesAndHeadersThatSqsRefusesStillArrive() throws Exception {
        var headers = new HashMap<>(
                Map.of("id", "forged", "AWS.reserved", "a", "odd!name", "b", "empty", "", "traceparent", "t"));
        IntStream.range(0, 12).forEach(n -> headers.put("h" + n, "é" + n));
        byte[] binary = {0, (byte) 0xFF, 7};
        var published = new Message<>(
                UUID.randomUUID(),
                "q",
                "k",
                0,
                binary,
                "image/png",
                headers,
                Instant.now(),
                1,
                false,
                "order.paid",
                "acme");
        try (var queue = new TestQueue("awkward")) {
            assertThat(send(queue.destination(), List.of(published))).containsExactly(Outcome.delivered());

            var received = queue.received().get(0);
            var attributes = new HashMap<String, Object>();
            received.messageAttributes().forEach((name, value) -> attributes.put(name, value.stringValue()));
            assertThat(Base64.getDecoder().decode(received.body())).isEqualTo(binary);
            assertThat(attributes)
                    .hasSize(10)
                    .containsAllEntriesOf(Map.of(
                            "id",
                            published.id().toString(),
                            "content-transfer-encoding",
                            "base64",
                            "afterword-key",
                            "k",
                            "afterword-topic",
                            "order.paid",
                            "afterword-tenant",
                            "acme",
                            "traceparent",
                            "t"));
            new ObjectMapper()
                    .readTree((String) attributes.get("afterword-headers"))
                    .properties()
                    .forEach(header ->
                            attributes.put(header.getKey(), header.getValue().asText()));
            headers.remove("id");
            assertThat(attributes).containsAllEntriesOf(headers);
        }
    }

    @Test
    void aMessageThatIsEmptyOrTooLargeIsRejectedAlone() throws Exception {
        try (var queue = new TestQueue("sizes")) {
            List<Outcome> outcomes = send(
                    queue.destination(),
                    List.of(message("1"), message(""), message("2".repeat(1_100_000)), message("3")));

            assertThat(outcomes)
                    .extracting(outcome -> outcome.getClass().getSimpleName())
                    .containsExactly("Delivered", "Rejected", "Rejected", "Delivered");
            assertThat(queue.arrivals()).extracting(Arrival::payload).containsExactlyInAnyOrder("1", "3");
        }
    }

    @Test
    void aMissingQueueSpendsNoAttempt() throws Exception {
        // The credentials come from the default chain, for which the build sets dummies.
        Destination missing = new SqsConfig(
                        Secret.of("http://127.0.0.1:" + port + "/000000000000/missing"), "eu-west-1", null)
                .create(ConfigPath.ROOT);

        assertThat(send(missing, List.of(message("1"))))
                .singleElement()
                .asString()
                .contains("Unreachable", "missing", "does not exist");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "orders",
                "arn:aws:sqs:eu-west-1:1:orders",
                "http://127.0.0.1",
                "http://me:hidden@127.0.0.1/1/orders"
            })
    void whatIsNoQueueUrlIsRefusedAtOnce(String url) {
        assertThatThrownBy(() -> Sqs.to(url)).hasMessageContaining("queue URL").hasMessageNotContaining("hidden");
    }

    private static final class TestQueue implements Target {
        private final List<software.amazon.awssdk.services.sqs.model.Message> received = new ArrayList<>();
        private final String path;
        private TcpProxy front = new TcpProxy(port);

        TestQueue(String name) throws IOException {
            Map<QueueAttributeName, String> kind =
                    name.endsWith(".fifo") ? Map.of(QueueAttributeName.FIFO_QUEUE, "true") : Map.of();
            path = URI.create(
                            consumer.createQueue(queue -> queue.queueName(name).attributes(kind))
                                    .queueUrl())
                    .getPath();
        }

        List<software.amazon.awssdk.services.sqs.model.Message> received() {
            String url = "http://127.0.0.1:" + port + path;
            for (int before = -1; before < received.size(); ) {
                before = received.size();
                for (var one : consumer.receiveMessage(request -> request.queueUrl(url)
                                .maxNumberOfMessages(10)
                                .messageAttributeNames("All")
                                .messageSystemAttributeNames(MessageSystemAttributeName.ALL))
                        .messages()) {
                    received.add(one);
                    consumer.deleteMessage(request -> request.queueUrl(url).receiptHandle(one.receiptHandle()));
                }
            }
            return received;
        }

        @Override
        public Sqs destination() {
            return Sqs.to("http://127.0.0.1:" + front.port() + path)
                    .region("eu-west-1")
                    .credentials(Sends.DUMMY);
        }

        @Override
        public List<Arrival> arrivals() {
            return received().stream()
                    .map(one -> new Arrival(
                            UUID.fromString(one.messageAttributes().get("id").stringValue()), one.body()))
                    .toList();
        }

        @Override
        public void cut() throws Exception {
            front.close();
        }

        @Override
        public void restore() throws IOException {
            front = new TcpProxy(port, front.port(), ServerSocketFactory.getDefault());
        }

        @Override
        public void close() throws Exception {
            front.close();
        }
    }
}
