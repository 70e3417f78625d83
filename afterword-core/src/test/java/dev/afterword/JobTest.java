package dev.afterword;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.testsupport.ChildProcess;
import dev.afterword.testsupport.TestDatabase;
import jakarta.validation.constraints.Positive;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.PropertyNamingStrategies;
import tools.jackson.databind.json.JsonMapper;

class JobTest {
    record Customer(String email) {}

    record Paid(
            @Positive long orderId,
            Customer customer,
            @Nullable String note,
            Optional<String> coupon) {}

    private static final OutboxQueue<Paid> RECEIPTS = OutboxQueue.of("receipts", Paid.class);
    private static final String GOOD = "{\"orderId\": 42, \"customer\": {\"email\": \"a@b\"}, \"newer\": 1}";

    private final Map<Long, String> orders = new ConcurrentHashMap<>(Map.of(42L, "paid"));
    private final Job.Loaded<Paid, String> loaded = Job.of(RECEIPTS)
            .malformed("Not a paid order")
            .load(paid -> Job.orGone(Optional.ofNullable(orders.get(paid.orderId())), "No order " + paid.orderId()));
    private final Job<Paid> job = loaded.act("Sent", order -> "receipt of " + order);

    @Test
    void actsOnTheRowAsItIsNow() throws Exception {
        assertThat(run(job, GOOD)).isEqualTo("receipt of paid");
        orders.put(42L, "refunded");
        assertThat(run(job, GOOD)).isEqualTo("receipt of refunded");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"customer": {"email": "secret"}}                     | $.orderId
            {"orderId": null, "customer": {"email": "secret"}}    | $.orderId
            {"orderId": "secret", "customer": {"email": "a"}}     | $.orderId
            {"orderId": 42.5, "customer": {"email": "secret"}}    | $.orderId
            {"orderId": 42, "customer": null}                     | $.customer
            {"orderId": 42, "customer": {}}                       | $.customer.email
            {"orderId": -1, "customer": {"email": "secret"}}      | orderId must be greater than 0
            secret                                                | not valid JSON
            null                                                  | it is null
            """)
    void rejectsAMalformedPayloadWithoutQuotingIt(String payload, String cause) {
        assertThatThrownBy(() -> run(job, payload))
                .isInstanceOf(RejectedException.class)
                .hasMessageStartingWith("Not a paid order")
                .hasMessageContaining(cause)
                .hasMessageNotContaining("secret");
    }

    @Test
    void requiresFieldsUnderTheNamesOfTheUsersMapper() throws Exception {
        Job.Runner runner = job.runner(JsonCodec.of(JsonMapper.builder()
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .build()));
        assertThat(runner.run("7", 1, "{\"order_id\": 42, \"customer\": {\"email\": \"a\"}}".getBytes(UTF_8)))
                .isEqualTo("receipt of paid");
        assertThatThrownBy(() -> runner.run("7", 1, "{\"customer\": {\"email\": \"a\"}}".getBytes(UTF_8)))
                .hasMessageContaining("$.order_id");
    }

    @Test
    void rejectsARowThatIsGone() {
        orders.clear();
        assertThatThrownBy(() -> run(job, GOOD))
                .isInstanceOf(RejectedException.class)
                .hasMessage("No order 42");
        Job<Paid> plain =
                Job.of(RECEIPTS).load(paid -> orders.get(paid.orderId())).act("Sent", order -> order);
        assertThatThrownBy(() -> run(plain, GOOD)).isInstanceOf(RejectedException.class);
    }

    @Test
    void guardsRunInOrderBeforeTheAction() throws Exception {
        Job<Paid> guarded = loaded.skipIf("sent"::equals, "Already sent")
                .guard(order -> {
                    if (!order.equals("paid")) {
                        throw new IllegalStateException("Not paid yet");
                    }
                })
                .act(
                        "Sent",
                        (order, run) -> run.id() + "/" + run.attempt() + "/"
                                + run.payload().orderId());
        assertThat(run(guarded, GOOD)).isEqualTo("7/1/42");
        orders.put(42L, "sent");
        assertThat(run(guarded, GOOD)).isNull();
        orders.put(42L, "open");
        assertThatThrownBy(() -> run(guarded, GOOD)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void onARelayOnlyMalformedAndGoneAreDeadAtOnce() {
        try (var database = new TestDatabase()) {
            Outbox outbox = Outbox.on(database.dataSource());
            outbox.migrate();
            orders.put(43L, "open");
            for (String payload : List.of(GOOD, "{}", GOOD.replace("42", "43"), GOOD.replace("42", "44"))) {
                database.execute("select afterword.stage('receipts', ?::json)", payload);
            }
            Job<Paid> picky =
                    loaded.act("Sent", order -> Map.of("paid", "ok").get(order).length());

            assertThat(outbox.relay().route(picky).drain()).isEqualTo(new Relay.Drained(1, 1, 2));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"hibernate-validator", "hibernate-validator|jakarta.validation"})
    void runsAndLogsItsResultOnOneLineWithoutJakartaValidation(String missing) throws Exception {
        String path = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !Pattern.compile(missing).matcher(entry).find())
                .collect(Collectors.joining(File.pathSeparator));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        try (var child = new ChildProcess(new ProcessBuilder(
                java, "-Dorg.slf4j.simpleLogger.defaultLogLevel=info", "-cp", path, Unvalidated.class.getName()))) {
            child.awaitOutput("Ran (job '7' of receipts): order -1");
        }
    }

    @Test
    void aResultThatCannotBeLoggedDoesNotFailTheJob() throws Exception {
        try (var child = ChildProcess.java(Detached.class)) {
            assertThat(child.process().waitFor()).isZero();
            assertThat(child.output()).contains("Ran (job '7' of receipts): a result whose toString threw");
        }
    }

    private static Object run(Job<Paid> job, String payload) throws Exception {
        return job.runner(JsonCodec.standard()).run("7", 1, payload.getBytes(UTF_8));
    }

    static final class Detached {
        @Override
        public String toString() {
            throw new IllegalStateException("no session");
        }

        public static void main(String[] arguments) throws Exception {
            System.setProperty("org.slf4j.simpleLogger.log.dev.afterword.Job", "info");
            run(Job.of(RECEIPTS).load(Paid::orderId).act("Ran", id -> new Detached()), GOOD);
        }
    }

    static final class Unvalidated {
        public static void main(String[] arguments) throws Exception {
            run(Job.of(RECEIPTS).load(Paid::orderId).act("Ran", id -> "order\n" + id), GOOD.replace("42", "-1"));
        }
    }
}
