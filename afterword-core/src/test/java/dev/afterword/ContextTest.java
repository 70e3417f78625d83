package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.destination.Destination;
import dev.afterword.testsupport.OutboxJobs;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ContextTest {
    private static final ThreadLocal<String> USER = new InheritableThreadLocal<>();

    @RegisterExtension
    final Fixture f = new Fixture();

    private final List<Object> seen = new CopyOnWriteArrayList<>();
    private final Outbox outbox = Outbox.builder(f.db.dataSource())
            .headers(() -> Map.of("traceparent", "t"))
            .propagator(Propagator.of("user", USER::get, USER::set))
            .headers(() -> Map.of("region", "eu"))
            .build();

    private void stageAs(String user) {
        USER.set(user);
        try {
            outbox.inTransaction(tx -> outbox.stage(tx, NUMBERS.message(1).withKey("in order")));
        } finally {
            USER.remove();
        }
    }

    @Test
    void eachHandlerRunsInItsOwnMessagesContextWhateverTheText() {
        String odd = "a\n\0\177\ud800 \"é🍮";
        stageAs(odd);
        stageAs(null);
        USER.set("whoever started the relay");
        try {
            outbox.relay()
                    .route(NUMBERS, message -> seen.add(String.valueOf(USER.get())))
                    .drain();
        } finally {
            USER.remove();
        }

        assertThat(seen).containsExactly(odd, "null");
    }

    @Test
    void headerSourcesAddUpAndADestinationGetsThemWithoutTheContext() {
        stageAs("ann");
        Destination receiver = () -> batch -> batch.forEach(delivery -> {
            seen.add(delivery.message().headers());
            delivery.complete(Outcome.delivered());
        });

        outbox.relay().route(NUMBERS, receiver).drain();

        assertThat(seen).containsExactly(Map.of("traceparent", "t", "region", "eu"));
    }

    @Test
    void aBatchHandlerEntersEachMessagesContext() {
        stageAs("ann");
        stageAs("bob");

        outbox.relay()
                .route(Route.inBatches(
                        NUMBERS,
                        batch -> batch.stream()
                                .map(message -> {
                                    try (var context = outbox.restoreContext(message)) {
                                        seen.add(USER.get());
                                    }
                                    seen.add(String.valueOf(USER.get()));
                                    return Outcome.delivered();
                                })
                                .toList()))
                .drain();

        assertThat(seen).containsExactly("ann", "null", "bob", "null");
    }

    @Test
    void aContextThatCannotBeRestoredFailsTheAttemptBeforeTheHandlerRuns() {
        stageAs("ann");
        Outbox strict = Outbox.builder(f.db.dataSource())
                .propagator(Propagator.of("user", () -> null, user -> seen.add("set " + user)))
                .propagator(Propagator.of("user", () -> null, user -> {
                    throw new IllegalStateException("No such user");
                }))
                .build();

        Relay.Drained drained =
                strict.relay().route(NUMBERS, message -> seen.add("handled")).drain();

        assertThat(drained).isEqualTo(new Relay.Drained(0, 1, 0));
        assertThat(seen).containsExactly("set ann", "set null");
    }

    @Test
    void theThreadsTenantIsThatOfEachMessageThatNamesNoneAndYourOwnTableRefusesIt() {
        Outbox.Builder builder = Outbox.builder(f.db.dataSource()).propagator(Propagator.tenant(USER::get, USER::set));
        Outbox tenanted = builder.build();
        Outbox ownTable = builder.table(OutboxJobs.NAME).build();
        f.db.execute(OutboxJobs.CREATE);
        USER.set("acme");
        try {
            tenanted.inTransaction(tx -> tenanted.stageAll(
                    tx, List.of(NUMBERS.message(1), NUMBERS.message(2).withTenant("initech"))));
            assertThatThrownBy(() -> ownTable.inTransaction(tx -> ownTable.stage(tx, NUMBERS, 3)))
                    .hasMessageContaining("a tenant");
        } finally {
            USER.remove();
        }

        tenanted.relay()
                .route(NUMBERS, message -> seen.add(message.payload() + USER.get() + message.tenant()))
                .drain();

        assertThat(seen).containsExactlyInAnyOrder("1acmeacme", "2initechinitech");
    }

    @Test
    void aBrokenContextHeaderFromSqlStopsNothing() {
        f.db.execute("select afterword.stage('numbers', '1', headers => '{\"afterword-context\": \"[\"}')");

        outbox.relay().route(NUMBERS, message -> seen.add(message.headers())).drain();

        assertThat(seen).containsExactly(Map.of());
    }
}
