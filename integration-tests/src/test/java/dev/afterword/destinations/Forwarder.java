package dev.afterword.destinations;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import javax.net.ServerSocketFactory;

/** A port in front of another, which a test can close and open again, or put TLS on. */
final class Forwarder implements AutoCloseable {
    private final ServerSocketFactory listeners;
    private final int target;
    private final List<AutoCloseable> open = new ArrayList<>();
    private int port;
    private boolean closed;

    Forwarder(int target) throws IOException {
        this(target, ServerSocketFactory.getDefault());
    }

    Forwarder(int target, ServerSocketFactory listeners) throws IOException {
        this.target = target;
        this.listeners = listeners;
        listen();
    }

    synchronized int port() {
        return port;
    }

    synchronized void listen() throws IOException {
        ServerSocket server = listeners.createServerSocket();
        server.setReuseAddress(true);
        server.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 200);
        port = server.getLocalPort();
        closed = false;
        open.add(server);
        inBackground(() -> {
            while (true) {
                forward(server.accept());
            }
        });
    }

    private synchronized void forward(Socket client) throws IOException {
        if (closed) {
            client.close();
            return;
        }
        var server = new Socket(InetAddress.getLoopbackAddress(), target);
        open.addAll(List.of(client, server));
        copy(client, server);
        copy(server, client);
    }

    private static void copy(Socket from, Socket to) {
        inBackground(() -> {
            try (from;
                    to) {
                to.setTcpNoDelay(true);
                return from.getInputStream().transferTo(to.getOutputStream());
            }
        });
    }

    private static void inBackground(Callable<?> work) {
        var thread = new Thread(new FutureTask<>(work));
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public synchronized void close() throws Exception {
        closed = true;
        for (AutoCloseable socket : open) {
            socket.close();
        }
        open.clear();
    }
}
