package dev.afterword.testsupport;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ServerSocketFactory;

/** A loopback proxy in front of a test's own server, whose connections can go silent or be pointed elsewhere. */
public final class TcpProxy implements AutoCloseable {
    private final ServerSocket listener;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private final Thread acceptor;
    private volatile int target;

    public TcpProxy(int targetPort) throws IOException {
        this(targetPort, 0, ServerSocketFactory.getDefault());
    }

    /** Listens on a given port, as after an outage, or with TLS. */
    public TcpProxy(int targetPort, int port, ServerSocketFactory listeners) throws IOException {
        listener = listeners.createServerSocket(port, 128, InetAddress.getLoopbackAddress());
        target = targetPort;
        acceptor = run(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** New connections go to this port. Old ones stay where they are. */
    public void redirect(int targetPort) {
        target = targetPort;
    }

    /** The open connections drop all traffic from now on, and neither end is told. New ones work. */
    public void silence() {
        links.forEach(link -> link.silent = true);
    }

    /** Closes the open connections. */
    public void cut() {
        links.forEach(Link::close);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        // The port takes connections until the thread has left its accept, and those must be cut too.
        try {
            acceptor.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        cut();
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                var link = new Link(listener.accept());
                run(link::connect);
            } catch (IOException closed) {
                return;
            }
        }
    }

    private static Thread run(Runnable work) {
        var thread = new Thread(work, "tcp-proxy");
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private final class Link {
        private final Socket client;
        private final Socket server = new Socket();
        private volatile boolean silent;

        Link(Socket client) {
            this.client = client;
            links.add(this);
        }

        void connect() {
            try {
                server.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), target));
            } catch (IOException refused) {
                close();
                return;
            }
            run(() -> copy(server, client));
            copy(client, server);
        }

        private void copy(Socket from, Socket to) {
            var buffer = new byte[16_384];
            try {
                to.setTcpNoDelay(true);
                for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
                    if (!silent) {
                        to.getOutputStream().write(buffer, 0, count);
                    }
                }
            } catch (IOException ended) {
                // Handled as the end of the stream.
            }
            if (!silent) {
                close();
            }
        }

        void close() {
            links.remove(this);
            try (client;
                    server) {
                silent = true;
            } catch (IOException ignored) {
                // Closed either way.
            }
        }
    }
}
