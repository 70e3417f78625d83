package dev.afterword.bench.workloads;

import dev.afterword.bench.harness.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Stream;

/** A redis-server that saves nothing, on a free port. */
final class RedisServer implements AutoCloseable {
    private final int port;
    private final Child server;

    RedisServer() throws IOException {
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = socket.getLocalPort();
        }
        server =
                new Child(new ProcessBuilder("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", ""));
        String line;
        do {
            line = server.receive();
        } while (!line.contains("Ready to accept connections"));
    }

    int port() {
        return port;
    }

    String url() {
        return "redis://127.0.0.1:" + port;
    }

    /** The first line of the reply to a command. */
    String ask(String... command) throws IOException {
        List<String> words = Stream.concat(Stream.of("redis-cli", "-p", "" + port), Stream.of(command))
                .toList();
        try (var cli = new Child(new ProcessBuilder(words))) {
            return cli.receive();
        }
    }

    @Override
    public void close() {
        server.close();
    }
}
