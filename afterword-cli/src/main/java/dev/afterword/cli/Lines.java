package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.AfterwordException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;

/** The lines of a text as UTF-8 bytes, each with its own line end. None is held past the limit of a payload. */
final class Lines {
    /** A payload's limit, with room for the space around it. */
    static final int MOST_BYTES = (8 << 20) + 1024;

    private final InputStream in;
    private final byte[] buffer = new byte[1 << 16];
    private int position;
    private int end;
    private long number;

    Lines(InputStream source) throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(source)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get();
        Charset charset = marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : UTF_8;
        in = charset.equals(UTF_8)
                ? marked
                : ReaderInputStream.builder()
                        .setReader(new InputStreamReader(marked, charset.newDecoder()))
                        .setCharset(UTF_8)
                        .get();
    }

    /** The number of the line that was read last. */
    long number() {
        return number;
    }

    byte @Nullable [] next() throws IOException {
        var line = new ByteArrayOutputStream();
        while (fill()) {
            int start = position;
            while (position < end && buffer[position] != '\n' && buffer[position] != '\r') {
                position++;
            }
            line.write(buffer, start, position - start);
            if (line.size() > MOST_BYTES) {
                throw new AfterwordException("line " + (number + 1) + " is over a payload's limit of 8 MiB");
            }
            if (position < end) {
                takeIf('\r', line);
                takeIf('\n', line);
                break;
            }
        }
        if (line.size() == 0) {
            return null;
        }
        number++;
        return line.toByteArray();
    }

    private void takeIf(char expected, ByteArrayOutputStream line) throws IOException {
        if (fill() && buffer[position] == expected) {
            line.write(buffer[position++]);
        }
    }

    private boolean fill() throws IOException {
        if (position == end) {
            position = 0;
            end = in.read(buffer);
        }
        return end > 0;
    }
}
