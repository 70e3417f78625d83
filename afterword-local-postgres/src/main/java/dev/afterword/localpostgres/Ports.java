package dev.afterword.localpostgres;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Hands out loopback ports for servers that start a moment later, or that stop and start again.
 *
 * <p>A port that the system picks may go to any other socket in the meantime, which makes tests that run side by side
 * fail now and then. These ports lie below the range that systems pick from, and each is locked, as one byte of a
 * file, against other JVMs until this one ends.
 */
public final class Ports {
    private static final int FIRST = 12_000;
    private static final int COUNT = 20_000;
    private static final int START = ThreadLocalRandom.current().nextInt(COUNT);
    private static final List<FileLock> HELD = new ArrayList<>();

    /** Unlike a plain channel, this kind is not closed when a thread that uses it is interrupted. */
    private static @Nullable AsynchronousFileChannel locks;

    private static int tried;

    private Ports() {}

    /** A port that nothing listens on, and that no other caller gets. */
    public static synchronized int reserve() throws IOException {
        if (locks == null) {
            String name = "afterword-ports-" + System.getProperty("user.name") + ".lock";
            locks = AsynchronousFileChannel.open(Path.of(System.getProperty("java.io.tmpdir"), name), CREATE, WRITE);
        }
        while (tried < COUNT) {
            int port = FIRST + (START + tried++) % COUNT;
            FileLock lock = locks.tryLock(port, 1, false);
            if (lock != null && HELD.add(lock) && isFree(port)) {
                return port;
            }
        }
        throw new IOException("No port from " + FIRST + " to " + (FIRST + COUNT) + " is free");
    }

    private static boolean isFree(int port) throws IOException {
        try {
            new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
            return true;
        } catch (BindException taken) {
            return false;
        }
    }
}
