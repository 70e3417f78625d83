package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Outcome;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.Node;
import dev.afterword.testsupport.TestDatabase;
import dev.afterword.testsupport.TestRedis;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A Redis of the test's own, and ways to reach its queue {@code q} from Java and from Node. */
final class Rig implements AfterEachCallback {
    static final OutboxQueue<JsonNode> QUEUE = OutboxQueue.of("q", JsonNode.class);
    static final Duration SHORT = Duration.ofMillis(300);

    private static final String PRELUDE = """
            const [library, port, prefix] = process.argv.slice(1);
            const { Queue, Worker, QueueEvents, FlowProducer, UnrecoverableError } = require(library);
            const options = { connection: { host: '127.0.0.1', port: Number(port) }, prefix };
            const queue = new Queue('q', options);
            const work = (handler, more) => new Worker('q', handler, { ...options, ...more }).on('error', () => {});
            queue.on('error', () => {});
            """;

    static {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
        Awaitility.setDefaultPollInterval(Duration.ofMillis(20));
    }

    private final Deque<AutoCloseable> resources = new ArrayDeque<>();
    final TestRedis redis;
    final BullMq bull;

    Rig(String... settings) {
        redis = closing(new TestRedis(settings));
        bull = BullMq.at(redis.url());
    }

    <T extends AutoCloseable> T closing(T resource) {
        resources.push(resource);
        return resource;
    }

    static Message<byte[]> message(String json) {
        return message(UUID.randomUUID(), json, 0, false);
    }

    static Message<byte[]> message(UUID id, String json, int priority, boolean replayed) {
        return new Message<>(
                id, "q", null, priority, json.getBytes(UTF_8), Message.JSON, Map.of(), Instant.now(), 1, replayed);
    }

    static List<Message<byte[]>> numbered(int count) {
        return IntStream.range(0, count).mapToObj(n -> message("" + n)).toList();
    }

    static List<Outcome> send(Sender sender, List<Message<byte[]>> messages) throws Exception {
        var outcomes = new Outcome[messages.size()];
        sender.send(IntStream.range(0, messages.size())
                .<Delivery>mapToObj(index -> new Slot(messages.get(index), outcomes, index))
                .toList());
        return List.of(outcomes);
    }

    static Outcome send(Sender sender, Message<byte[]> message) throws Exception {
        return send(sender, List.of(message)).get(0);
    }

    /** Adds jobs, and returns the first one's id. */
    static String add(BullMq through, List<Message<byte[]>> messages) throws Exception {
        try (Sender sender = through.open()) {
            assertThat(send(sender, messages)).containsOnly(Outcome.delivered());
        }
        return messages.get(0).id().toString();
    }

    Workers work(JobHandler<JsonNode> handler) {
        return start(bull.workers().handle(QUEUE, handler));
    }

    Workers start(Workers.Builder builder) {
        return closing(builder.start());
    }

    Downstream downstream() {
        return closing(bull.open()).downstream("q").orElseThrow();
    }

    Outbox outbox() {
        Outbox outbox = Outbox.on(closing(new TestDatabase()).dataSource());
        outbox.migrate();
        return outbox;
    }

    /** Runs the body of an async function in Node, which then stays alive. */
    ChildProcess startNode(int major, String body) throws IOException {
        return startNode(major, redis, "bull", body);
    }

    ChildProcess startNode(int major, TestRedis server, String prefix, String body) throws IOException {
        String source = PRELUDE + "(async () => {" + body
                + "})().then(result => console.log('=>', JSON.stringify(result ?? null), '<='));";
        return closing(Node.start(source, Node.bullmq(major), "" + server.port(), prefix));
    }

    /** Runs the body of an async function in Node, and returns its result. */
    JsonNode node(int major, String body) throws IOException {
        try (ChildProcess child = startNode(major, body)) {
            return result(child);
        }
    }

    static JsonNode result(ChildProcess child) throws IOException {
        await().until(() -> !child.process().isAlive() || child.output().endsWith("<=\n"));
        String output = child.output();
        assertThat(output).endsWith("<=\n");
        return json(output.substring(output.lastIndexOf("=> ") + 3, output.lastIndexOf("<=")));
    }

    static JsonNode json(String text) {
        return JsonMapper.shared().readTree(text);
    }

    String field(String id, String name) {
        return redis.cli("hget", "bull:q:" + id, name);
    }

    long count(String state) {
        String command = List.of("wait", "paused", "active").contains(state) ? "llen" : "zcard";
        return Long.parseLong(redis.cli(command, "bull:q:" + state));
    }

    void awaitCount(String state, long expected) {
        await().untilAsserted(() -> assertThat(count(state)).as(state).isEqualTo(expected));
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        while (!resources.isEmpty()) {
            resources.pop().close();
        }
    }

    private record Slot(Message<byte[]> message, Outcome[] outcomes, int index) implements Delivery {
        @Override
        public void complete(Outcome outcome) {
            if (outcomes[index] == null) {
                outcomes[index] = outcome;
            }
        }

        @Override
        public void onAbandoned(Runnable cancel) {}
    }
}
