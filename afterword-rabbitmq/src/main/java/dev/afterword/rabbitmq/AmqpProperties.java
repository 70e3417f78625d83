package dev.afterword.rabbitmq;

import com.rabbitmq.client.AMQP;
import dev.afterword.Message;
import dev.afterword.destination.MessageHeaders;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.Set;
import java.util.regex.Pattern;

/** Makes the AMQP properties and headers that travel with a message's payload. */
final class AmqpProperties {
    private static final int PERSISTENT = 2;
    private static final int HIGHEST_PRIORITY = 255;

    /** RabbitMQ takes these for more routing keys, and closes the channel if they are text. */
    private static final Set<String> ROUTING_HEADERS = Set.of("CC", "BCC");

    /**
     * The delayed-message exchange keeps a message with this header, and yet returns it as unroutable, so no publisher can
     * tell whether it arrived. The outbox therefore does the waiting, and publishes the message without the header.
     */
    private static final String DELAY = "x-delay";

    private static final Pattern MILLIS = Pattern.compile("\\d{1,12}");

    private AmqpProperties() {}

    /** What is left of the message's {@code x-delay}, which counts from its staging. Zero or less if it is due. */
    static Duration delayLeft(Message<?> message, Instant now) {
        String delay = message.headers().get(DELAY);
        return delay == null || !MILLIS.matcher(delay).matches()
                ? Duration.ZERO
                : Duration.between(now, message.stagedAt().plusMillis(Long.parseLong(delay)));
    }

    static AMQP.BasicProperties of(Message<byte[]> message) {
        var headers = new HashMap<String, Object>(MessageHeaders.of(message));
        headers.keySet().removeAll(ROUTING_HEADERS);
        headers.remove(DELAY);
        if (message.key() != null) {
            headers.put(MessageHeaders.KEY, message.key());
        }
        return new AMQP.BasicProperties.Builder()
                .deliveryMode(PERSISTENT)
                .messageId(message.id().toString())
                .contentType(message.contentType())
                .timestamp(Date.from(message.stagedAt()))
                .priority(message.priority() > 0 ? Math.min(message.priority(), HIGHEST_PRIORITY) : null)
                .headers(headers.isEmpty() ? null : headers)
                .build();
    }
}
