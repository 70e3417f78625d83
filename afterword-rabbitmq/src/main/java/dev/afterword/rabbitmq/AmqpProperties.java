package dev.afterword.rabbitmq;

import com.rabbitmq.client.AMQP;
import dev.afterword.Message;
import java.util.Date;
import java.util.HashMap;
import java.util.Set;

/** What travels with a message's payload. */
final class AmqpProperties {
    private static final int PERSISTENT = 2;
    private static final int HIGHEST_PRIORITY = 255;

    /** RabbitMQ takes these for more routing keys, and closes the channel if they are text. */
    private static final Set<String> ROUTING_HEADERS = Set.of("CC", "BCC");

    private AmqpProperties() {}

    static AMQP.BasicProperties of(Message<byte[]> message) {
        var headers = new HashMap<String, Object>(message.headers());
        headers.keySet().removeAll(ROUTING_HEADERS);
        if (message.key() != null) {
            headers.put("afterword-key", message.key());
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
