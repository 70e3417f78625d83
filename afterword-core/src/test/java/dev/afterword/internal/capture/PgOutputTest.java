package dev.afterword.internal.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.AfterwordException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PgOutputTest {
    private final List<String> events = new ArrayList<>();
    private final PgOutput parser = new PgOutput(new PgOutput.Listener() {
        @Override
        public void begin() {
            events.add("begin");
        }

        @Override
        public void insert(PgOutput.Shape shape, byte[][] values) {
            assertThat(values.length).isEqualTo(shape.names().size());
            events.add(shape.names() + Arrays.deepToString(values));
        }

        @Override
        public void commit(long end, Instant at) {
            events.add(end + " " + at);
        }
    });

    @Test
    void readsRandomRowsExactly() {
        var random = new Random(1);
        for (int round = 0; round < 500; round++) {
            byte[][] values = values(random);
            events.clear();
            transaction(values).forEach(message -> parser.read(ByteBuffer.wrap(message)));

            List<String> names =
                    IntStream.range(0, values.length).mapToObj(i -> "é" + i).toList();
            assertThat(events).containsExactly("begin", names + Arrays.deepToString(values), "99 2000-01-01T00:00:01Z");
        }
    }

    @Test
    void rowThatIsCutShortIsNeverPassedOn() {
        List<byte[]> messages = transaction(new byte[][] {{1, 2}, null, {3}});
        parser.read(ByteBuffer.wrap(messages.get(1)));
        for (int length = 0; length < messages.get(2).length; length++) {
            ByteBuffer cut = ByteBuffer.wrap(messages.get(2), 0, length);
            assertThatThrownBy(() -> parser.read(cut)).isInstanceOf(AfterwordException.class);
        }
        assertThat(events).isEmpty();
    }

    @Test
    void damagedMessagesAreReadOrRefusedAndNothingElse() {
        var random = new Random(2);
        int refused = 0;
        for (int round = 0; round < 10_000; round++) {
            for (byte[] message : transaction(values(random))) {
                message[random.nextInt(message.length)] = (byte) random.nextInt();
                try {
                    parser.read(ByteBuffer.wrap(message));
                } catch (AfterwordException e) {
                    refused++;
                }
            }
        }
        assertThat(refused).isBetween(1000, 39_000);
    }

    private static byte[][] values(Random random) {
        var values = new byte[random.nextInt(6)][];
        for (int i = 0; i < values.length; i++) {
            if (random.nextInt(4) > 0) {
                values[i] = new byte[random.nextInt(12)];
                random.nextBytes(values[i]);
            }
        }
        return values;
    }

    private static List<byte[]> transaction(byte[][] values) {
        ByteBuffer relation =
                message('R').putInt(-7).put("s\0t\0d".getBytes(UTF_8)).putShort((short) values.length);
        ByteBuffer insert = message('I').putInt(-7).put((byte) 'N').putShort((short) values.length);
        for (int i = 0; i < values.length; i++) {
            relation.put((byte) 0)
                    .put(("é" + i + "\0").getBytes(UTF_8))
                    .putInt(25)
                    .putInt(-1);
            insert.put((byte) (values[i] == null ? 'n' : 't'));
            if (values[i] != null) {
                insert.putInt(values[i].length).put(values[i]);
            }
        }
        return Stream.of(
                        message('B').putLong(90).putLong(1_000_000).putInt(5),
                        relation,
                        insert,
                        message('C').put((byte) 0).putLong(90).putLong(99).putLong(1_000_000))
                .map(buffer -> Arrays.copyOf(buffer.array(), buffer.position()))
                .toList();
    }

    private static ByteBuffer message(char kind) {
        return ByteBuffer.allocate(256).put((byte) kind);
    }
}
