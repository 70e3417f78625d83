package dev.afterword.internal.capture;

import dev.afterword.AfterwordException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyDual;
import org.postgresql.replication.LogSequenceNumber;

/**
 * Reads a replication slot, and confirms only what it is told to. The driver has a stream of its own, but older
 * versions of that confirm positions by themselves, and the server would then forget rows that are not in the log yet.
 */
final class WalStream {
    private static final String START =
            "START_REPLICATION SLOT \"%1$s\" LOGICAL %2$s (proto_version '1', publication_names '%1$s')";
    private static final long IDLE_PING_INTERVAL = Duration.ofMillis(50).toNanos();
    private static final int SILENCE_MILLIS = 60_000;
    private static final long POSTGRES_EPOCH_MILLIS = 946_684_800_000L;
    /** Data follows its kind, two positions and a time. */
    private static final int DATA_HEADER_BYTES = 25;

    private static final int STATUS_BYTES = 34;

    private final CopyDual copy;
    private long serverPosition;
    private long confirmed;
    private boolean awaitingReply;
    private long pingDueAt = System.nanoTime();
    private boolean dataSincePing;

    WalStream(Connection replication, String slot, long from) throws SQLException {
        replication.setNetworkTimeout(Runnable::run, SILENCE_MILLIS);
        copy = replication
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyDual(START.formatted(slot, LogSequenceNumber.valueOf(from).asString()));
        confirmed = from;
    }

    /**
     * The next message of the output plug-in, or null if the server has sent no more yet.
     *
     * <p>The driver cannot wait with a timeout, and under TLS it cannot even tell whether bytes have arrived. So when
     * there seem to be none, this asks the server for a reply. It may then block, as that reply is sure to come.
     */
    @Nullable
    ByteBuffer next() throws SQLException {
        byte[] message = copy.readFromCopy(awaitingReply);
        if (message == null && copy.isActive() && (dataSincePing || System.nanoTime() - pingDueAt >= 0)) {
            sendStatus(true);
            awaitingReply = true;
            dataSincePing = false;
            pingDueAt = System.nanoTime() + IDLE_PING_INTERVAL;
            message = copy.readFromCopy(true);
        }
        if (message == null) {
            if (!copy.isActive()) {
                throw new AfterwordException("The server has ended the replication stream");
            }
            return null;
        }
        ByteBuffer buffer = ByteBuffer.wrap(message);
        return switch (buffer.get()) {
            case 'w' -> {
                dataSincePing = true;
                yield buffer.position(DATA_HEADER_BYTES);
            }
            case 'k' -> {
                keepAlive(buffer);
                yield null;
            }
            default ->
                throw new AfterwordException("The replication stream sent a message of the unknown kind " + message[0]);
        };
    }

    /** The server has sent every transaction that committed before this position. */
    long serverPosition() {
        return serverPosition;
    }

    /** Lets the server forget the WAL before this position. */
    void confirm(long position) throws SQLException {
        confirmed = position;
        sendStatus(false);
    }

    /** Tells the server that this reader is alive. */
    void heartbeat() throws SQLException {
        sendStatus(false);
    }

    private void keepAlive(ByteBuffer message) throws SQLException {
        serverPosition = Math.max(serverPosition, message.getLong());
        awaitingReply = false;
        message.getLong(); // the server's clock
        if (message.get() != 0) {
            sendStatus(false);
        }
    }

    private void sendStatus(boolean askForReply) throws SQLException {
        ByteBuffer status = ByteBuffer.allocate(STATUS_BYTES)
                .put((byte) 'r')
                .putLong(Math.max(serverPosition, confirmed)) // received
                .putLong(confirmed) // flushed
                .putLong(confirmed) // applied
                .putLong((System.currentTimeMillis() - POSTGRES_EPOCH_MILLIS) * 1000)
                .put((byte) (askForReply ? 1 : 0));
        copy.writeToCopy(status.array(), 0, STATUS_BYTES);
        copy.flushCopy();
    }
}
