package dev.afterword;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.internal.RoutePatterns;
import dev.afterword.testsupport.OutboxJobs;
import dev.afterword.testsupport.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueueNameTest {
    @RegisterExtension
    final TestDatabase db = new TestDatabase();

    @Test
    void ownTableTakesAnyPrintableName() {
        db.execute(OutboxJobs.CREATE);
        var outbox = Outbox.builder(db.dataSource()).table(OutboxJobs.NAME).build();
        var queue = OutboxQueue.of("Reçus d'achat, \"vite\"", Integer.class);
        outbox.inTransaction(tx -> outbox.stage(tx, queue, 1));

        assertThat(outbox.relay().route(queue, message -> {}).drain().delivered())
                .isOne();
        assertThat(db.column("select queue from outbox_jobs")).containsExactly(queue.name());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " a", "a ", "a\nb", "a\u001b", "a\ud800"})
    void noStoreTakesAnInvisibleMistake(String name) {
        assertThatThrownBy(() -> OutboxQueue.raw(name)).hasMessageContaining("is not valid");
    }

    @ParameterizedTest
    @CsvSource({"a.b, a.b", "a.c, a.*", "a.b.c, a.*.c", "b, *", "a.c.d, a.*"})
    void ownRouteWinsAndThenTheLongestPattern(String queue, String route) {
        assertThat(RoutePatterns.routeOf(queue, List.of("*", "a.*", "a.*.c", "a.b")))
                .contains(route);
    }
}
