package dev.afterword.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
    @ParameterizedTest
    @CsvSource({
        "200ms, PT0.2S",
        "30S, PT30S",
        "' 1h 30m ', PT1H30M",
        "1.5h, PT1H30M",
        "7 Days, P7D",
        "2w, P14D",
        "0, PT0S"
    })
    void readsWhatPeopleWrite(String text, Duration expected) {
        assertThat(Durations.parse(text)).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "30", "-5s", "5 months", "1,5h", "s", "5s!", "999999999999w"})
    void namesWhatItCannotRead(String text) {
        assertThatThrownBy(() -> Durations.parse(text))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("'" + text + "'");
    }

    @Test
    void whatItWritesReadsBackWithinATenth() {
        var random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            long millis = random.nextLong(1L << random.nextInt(1, 41));
            assertThat(Durations.parse(Durations.format(Duration.ofMillis(millis)))
                            .toMillis())
                    .isBetween(millis - millis / 10, millis);
        }
    }

    @Test
    void anyTextIsADurationOrIsRefused() {
        var random = new Random(2);
        String alphabet = "0123456789999.. mshdw-+e\0٣İ";
        for (int i = 0; i < 20_000; i++) {
            var text = new StringBuilder();
            random.ints(random.nextInt(12), 0, alphabet.length()).forEach(at -> text.append(alphabet.charAt(at)));
            try {
                assertThat(Durations.parse(text.toString())).isBetween(Duration.ZERO, Duration.ofDays(36_525));
            } catch (IllegalArgumentException e) {
                assertThat(e)
                        .isExactlyInstanceOf(IllegalArgumentException.class)
                        .hasMessageNotContaining("\0");
            }
        }
    }
}
