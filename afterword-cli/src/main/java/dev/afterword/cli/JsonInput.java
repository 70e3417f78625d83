package dev.afterword.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.AfterwordException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * The payloads in an input: each line, or the whole if its first line leaves a value open. The bytes are kept as they
 * are, but for the space around them. Staging checks that they are JSON.
 */
final class JsonInput {
    private static final byte[] BYTE_ORDER_MARK = "\ufeff".getBytes(UTF_8);

    private final Lines lines;
    private boolean first = true;

    JsonInput(InputStream in) throws IOException {
        lines = new Lines(in);
    }

    /** A payload, and the line that it begins on. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    record Payload(byte[] bytes, long line) {}

    @Nullable
    Payload next() throws IOException {
        for (byte[] line = lines.next(); line != null; line = lines.next()) {
            byte[] value = trim(line);
            if (value.length > 0) {
                boolean spansLines = first && leavesValueOpen(value);
                first = false;
                long number = lines.number();
                return new Payload(spansLines ? trim(withTheRest(line, number)) : value, number);
            }
        }
        return null;
    }

    private byte[] withTheRest(byte[] firstLine, long number) throws IOException {
        var whole = new ByteArrayOutputStream();
        for (byte[] line = firstLine; line != null; line = lines.next()) {
            whole.write(line);
            if (whole.size() > Lines.MOST_BYTES) {
                throw new AfterwordException("the value that begins on line " + number
                        + " is over a payload's limit of 8 MiB. For many messages, put one whole value on each line");
            }
        }
        return whole.toByteArray();
    }

    // The first line of a value that goes on fails only at its end, where the parser looks for more.
    // Read as Latin-1, the structure is the same and an offset counts bytes.
    private static boolean leavesValueOpen(byte[] line) {
        var text = new InputStreamReader(new ByteArrayInputStream(line), ISO_8859_1);
        try (JsonParser parser = new JsonFactory().createParser(ObjectReadContext.empty(), text)) {
            parser.nextToken();
            parser.skipChildren();
            return false;
        } catch (JacksonException e) {
            return e.getLocation() != null && e.getLocation().getCharOffset() >= line.length;
        }
    }

    // Files that were joined have a byte-order mark wherever one of them began.
    private static byte[] trim(byte[] bytes) {
        int mark = BYTE_ORDER_MARK.length;
        int from = bytes.length >= mark && Arrays.equals(bytes, 0, mark, BYTE_ORDER_MARK, 0, mark) ? mark : 0;
        int to = bytes.length;
        while (from < to && isSpace(bytes[from])) {
            from++;
        }
        while (from < to && isSpace(bytes[to - 1])) {
            to--;
        }
        return Arrays.copyOfRange(bytes, from, to);
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || b == '\t' || b == '\r' || b == '\n';
    }
}
