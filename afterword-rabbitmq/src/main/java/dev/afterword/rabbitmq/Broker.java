package dev.afterword.rabbitmq;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.afterword.support.ServerUrl;
import java.io.IOException;
import java.net.Socket;
import java.security.NoSuchAlgorithmException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** Where the broker is, and how to connect to it. */
record Broker(ServerUrl url, @Nullable SSLContext tls) {
    private static final int STEP_MILLIS = 5000;

    /** Two missed heartbeats end a connection, well within an attempt's deadline. */
    private static final int HEARTBEAT_SECONDS = 10;

    boolean secure() {
        return url.scheme().equals("amqps");
    }

    /** Connects, and shows the socket to the caller first. */
    Connection connect(Consumer<Socket> opened) throws IOException {
        var factory = new ConnectionFactory();
        factory.setHost(url.host());
        factory.setPort(url.port());
        if (url.user() != null) {
            factory.setUsername(url.user());
            factory.setPassword(url.password());
        }
        if (url.path().length() > 1) {
            factory.setVirtualHost(ServerUrl.decode(url.path().substring(1)));
        }
        factory.setConnectionTimeout(STEP_MILLIS);
        factory.setHandshakeTimeout(2 * STEP_MILLIS);
        factory.setChannelRpcTimeout(2 * STEP_MILLIS);
        factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
        // A recovered channel numbers its confirms anew, and would leave those of the old one unanswered.
        factory.setAutomaticRecoveryEnabled(false);
        factory.setThreadFactory(task -> {
            var thread = new Thread(task, "afterword-rabbitmq");
            thread.setDaemon(true);
            return thread;
        });
        factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(opened::accept));
        try {
            if (secure()) {
                factory.useSslProtocol(tls == null ? SSLContext.getDefault() : tls);
                factory.enableHostnameVerification();
            }
            return factory.newConnection("afterword");
        } catch (TimeoutException | NoSuchAlgorithmException e) {
            throw new IOException(e);
        }
    }

    String problem(String cause) {
        return "Cannot publish to RabbitMQ at " + url + ": " + cause;
    }
}
