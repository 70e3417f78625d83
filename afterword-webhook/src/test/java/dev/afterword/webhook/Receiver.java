package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A receiver on a bare socket, so that tests see the exact bytes and can answer as badly as they like. */
final class Receiver implements AutoCloseable {
    final List<Request> requests = new CopyOnWriteArrayList<>();
    final AtomicInteger connections = new AtomicInteger();
    final AtomicInteger ended = new AtomicInteger();

    private final ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private volatile Script script = status(204);

    interface Script {
        void answer(Request request, Socket socket) throws Exception;
    }

    /** {@code number} counts the requests on its connection, from 1. */
    record Request(String line, Map<String, List<String>> headers, byte[] body, int number) {
        String header(String name) {
            return headers.containsKey(name) ? String.join(",", headers.get(name)) : null;
        }
    }

    Receiver() throws IOException {
        threads.submit(() -> {
            while (true) {
                Socket socket = server.accept();
                sockets.add(socket);
                connections.incrementAndGet();
                threads.submit(() -> serve(socket));
            }
        });
    }

    static Script status(int status, String... headers) {
        return reply(status, new byte[0], headers);
    }

    static Script reply(int status, byte[] body, String... headers) {
        String head = "HTTP/1.1 " + status + " Whatever\r\n"
                + Stream.of(headers).map(header -> header + "\r\n").collect(Collectors.joining())
                + "Content-Length: " + body.length + "\r\n\r\n";
        return (request, socket) -> {
            write(socket, head);
            socket.getOutputStream().write(body);
        };
    }

    static void write(Socket socket, String text) throws IOException {
        socket.getOutputStream().write(text.getBytes(ISO_8859_1));
    }

    void answer(Script next) {
        script = next;
    }

    String url() {
        return "http://127.0.0.1:" + server.getLocalPort();
    }

    Request last() {
        return requests.get(requests.size() - 1);
    }

    /** Answers requests on this connection until it ends. */
    Void serve(Socket socket) throws Exception {
        try (socket) {
            socket.setTcpNoDelay(true);
            var in = new BufferedInputStream(socket.getInputStream());
            for (int number = 1; ; number++) {
                String line = line(in);
                var headers = new HashMap<String, List<String>>();
                for (String header = line(in); !header.isEmpty(); header = line(in)) {
                    String[] parts = header.split(": ?", 2);
                    headers.computeIfAbsent(parts[0].toLowerCase(Locale.ROOT), name -> new ArrayList<>())
                            .add(parts[1]);
                }
                int length = Integer.parseInt(
                        headers.getOrDefault("content-length", List.of("0")).get(0));
                // As servers do, it answers a request that is too large without reading it.
                var request = new Request(line, headers, in.readNBytes(length > 4 << 20 ? 0 : length), number);
                requests.add(request);
                script.answer(request, socket);
            }
        } finally {
            ended.incrementAndGet();
        }
    }

    private static String line(InputStream in) throws IOException {
        var line = new ByteArrayOutputStream();
        for (int next = in.read(); next != '\n'; next = in.read()) {
            if (next < 0) {
                throw new EOFException();
            }
            line.write(next);
        }
        return line.toString(UTF_8).stripTrailing();
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
    }
}
