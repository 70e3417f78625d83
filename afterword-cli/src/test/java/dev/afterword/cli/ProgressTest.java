package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgressTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            true  | '\\r\\e\\[KRead 12,000 so far, [\\d,]+/s\\r\\e\\[K'
            false | 'Read 12,000 so far, [\\d,]+/s\\R'
            """)
    void aLongJobIsShownOnStderrInPlaceOnATerminalAndAsALineElsewhere(boolean interactive, String expected) {
        var out = new ByteArrayOutputStream();
        var err = new ByteArrayOutputStream();

        try (var progress = new Progress(new Terminal(InputStream.nullInputStream(), out, err, interactive), "Read")) {
            await().until(() -> {
                progress.accept(12_000);
                return err.size() > 0;
            });
        }

        assertThat(err.toString(UTF_8)).matches(expected);
        assertThat(out.size()).isZero();
    }
}
