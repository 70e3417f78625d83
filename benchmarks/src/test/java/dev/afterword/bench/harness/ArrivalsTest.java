package dev.afterword.bench.harness;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrivalsTest {
    private static final Duration BRIEFLY = Duration.ofMillis(20);

    @ParameterizedTest
    @ValueSource(ints = {0, 63, 64, 129})
    void namesAMissingMessageEvenIfDuplicatesAndStraysMakeUpTheCount(int missing) {
        var arrivals = new Arrivals();
        IntStream.range(0, 130).filter(number -> number != missing).forEach(n -> arrivals.record(Payloads.bytes(n)));
        arrivals.record(1);
        assertThatThrownBy(() -> arrivals.await(130, BRIEFLY))
                .hasMessage("Message " + missing + " never arrived; 129 of 130 did");

        arrivals.record(500);
        assertThatThrownBy(() -> arrivals.await(130, BRIEFLY)).hasMessageContaining(missing + " never arrived");
    }

    @Test
    void acceptsKeysThatInterleaveAndRefusesAKeyOutOfOrder() throws Exception {
        var arrivals = Arrivals.inOrder(2);
        IntStream.of(1, 3, 0, 1, 2).forEach(arrivals::record);
        arrivals.await(4, BRIEFLY);

        IntStream.of(6, 5, 4).forEach(arrivals::record);
        assertThatThrownBy(() -> arrivals.await(7, BRIEFLY)).hasMessageContaining("after a later one of their key");
    }
}
