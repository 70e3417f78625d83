package dev.afterword.rabbitmq;

import static java.util.Objects.requireNonNull;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Return;
import com.rabbitmq.client.ShutdownSignalException;
import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Delivery;
import dev.afterword.support.Failures;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes over one channel in confirm mode, and turns the broker's confirms, returns and alarms into outcomes. Once
 * the channel or the connection has closed, the sender replaces it.
 */
final class BrokerConnection implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RabbitMq.class);
    private static final Pattern SIZE_LIMIT = Pattern.compile("message size \\d+ is larger than .*max size (\\d+)");
    private static final int CLOSE_MILLIS = 1000;

    /** How long to wait for an alarm to clear. What was written still arrives, so a resend would be a duplicate. */
    private static final int BLOCKED_GRACE_SECONDS = 5;

    private final Broker broker;
    private final String exchange;
    private final Unconfirmed unconfirmed = new Unconfirmed();
    private final AtomicReference<@Nullable Socket> socket = new AtomicReference<>();
    private final Connection connection;
    private final Channel channel;

    /** The outcome of every message while the broker blocks publishers; a new one for each alarm. */
    private volatile @Nullable Outcome blocked;

    BrokerConnection(Broker broker, String exchange) throws IOException {
        this.broker = broker;
        this.exchange = exchange;
        connection = broker.connect(socket::set);
        try {
            channel = connection.createChannel();
            channel.confirmSelect();
            // After that reply, the client's reading thread takes the channel's lock once more. If a stuck write held
            // the lock first, the thread would never read that the broker blocks. A reply on a second channel proves
            // that it has passed that point.
            connection.createChannel().abort();
        } catch (IOException | RuntimeException e) {
            connection.abort(CLOSE_MILLIS);
            throw e;
        }
        Outcome refused = Outcome.retry(broker.problem("it refused the message (nack), as a full queue does"));
        channel.addConfirmListener(
                (tag, multiple) -> unconfirmed.settle(tag, multiple, Outcome.delivered()),
                (tag, multiple) -> unconfirmed.settle(tag, multiple, refused));
        channel.addReturnListener(this::onReturn);
        channel.addShutdownListener(this::onClosed);
        connection.addBlockedListener(this::onBlocked, () -> blocked = null);
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    /** Publishes the batch. Only one thread may call this at a time. */
    @SuppressWarnings("try") // the scope is there only to be closed
    void publish(List<Delivery> batch, Function<Message<?>, String> routingKeys) {
        Outcome alarm = blocked;
        if (alarm != null) {
            batch.forEach(delivery -> delivery.complete(alarm));
            return;
        }
        unconfirmed.add(channel.getNextPublishSeqNo(), batch);
        try {
            for (Delivery delivery : batch) {
                Message<byte[]> message = delivery.message();
                try (var context = delivery.enterContext()) {
                    channel.basicPublish(
                            exchange, routingKeys.apply(message), true, AmqpProperties.of(message), message.payload());
                }
            }
        } catch (IOException | RuntimeException e) {
            // The numbers given to the rest of the batch must never be confirmed for other messages.
            ShutdownSignalException reason = channel.getCloseReason();
            onClosed(reason == null ? e : reason);
            close();
        }
    }

    void checkTarget(String routingKey) throws IOException {
        if (exchange.isEmpty()) {
            channel.queueDeclarePassive(routingKey);
        } else {
            channel.exchangeDeclarePassive(exchange);
        }
    }

    // The broker returns an unroutable message, and then confirms it all the same.
    private void onReturn(Return returned) {
        String cause = "the message is unroutable: the exchange '" + exchange + "' has no queue for the routing key '"
                + returned.getRoutingKey() + "'";
        unconfirmed.settle(
                UUID.fromString(returned.getProperties().getMessageId()), Outcome.retry(broker.problem(cause)));
    }

    @SuppressWarnings("ReferenceEquality") // a later alarm with the same reason has a grace of its own
    private void onBlocked(String reason) {
        Outcome alarm = Outcome.unreachable(broker.problem("it blocks publishers: " + reason));
        blocked = alarm;
        CompletableFuture.delayedExecutor(BLOCKED_GRACE_SECONDS, TimeUnit.SECONDS)
                .execute(() -> {
                    if (alarm == blocked) {
                        unconfirmed.settleAll(message -> alarm);
                    }
                });
    }

    private void onClosed(Exception cause) {
        if (!(cause instanceof ShutdownSignalException signal
                && signal.getReason() instanceof AMQP.Channel.Close refusal)) {
            Outcome lost = Outcome.unreachable(broker.problem(Failures.describe(cause)));
            unconfirmed.settleAll(message -> lost);
            return;
        }
        String error = broker.problem(refusal.getReplyText());
        Matcher limit = SIZE_LIMIT.matcher(error);
        if (limit.find()) {
            // The others were only on the same channel, and spend no attempt.
            long most = Long.parseLong(limit.group(1));
            unconfirmed.settleAll(
                    message -> message.payload().length > most ? Outcome.rejected(error) : Outcome.unreachable(error));
        } else {
            unconfirmed.settleAll(message -> Outcome.retry(error));
        }
    }

    @Override
    public void close() {
        // A polite close needs to write, and would wait for ever behind a write that is stuck.
        CompletableFuture.delayedExecutor(CLOSE_MILLIS, TimeUnit.MILLISECONDS).execute(this::cut);
        connection.abort(CLOSE_MILLIS);
    }

    private void cut() {
        try {
            Socket open = requireNonNull(socket.get());
            if (!open.isClosed()) {
                open.setSoLinger(true, 0);
                open.close();
            }
        } catch (IOException e) {
            LOG.debug("Could not close the socket to {}", broker.url(), e);
        }
    }
}
