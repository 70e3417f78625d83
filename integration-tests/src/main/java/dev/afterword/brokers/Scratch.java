package dev.afterword.brokers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import org.apache.kafka.common.utils.Utils;

/** A temporary folder, and free ports. */
final class Scratch implements AutoCloseable {
    final Path folder;

    Scratch(String name) throws IOException {
        folder = Files.createTempDirectory("afterword-" + name);
    }

    /** Held together until all are chosen, so that they differ. */
    static int[] ports(int count) throws IOException {
        var sockets = new ArrayList<ServerSocket>();
        try {
            while (sockets.size() < count) {
                sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            }
            return sockets.stream().mapToInt(ServerSocket::getLocalPort).toArray();
        } finally {
            for (ServerSocket socket : sockets) {
                socket.close();
            }
        }
    }

    @Override
    public void close() throws IOException {
        Utils.delete(folder.toFile());
    }
}
