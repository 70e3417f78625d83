package dev.afterword.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.Message;
import dev.afterword.destination.CloudEvents;
import dev.afterword.destination.MessageHeaders;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Makes the Kafka record of each message: its topic, key, value and headers. */
record RecordFactory(@Nullable String topic, @Nullable CloudEvents cloudEvents) {
    private static final String ID = "id";
    private static final String CONTENT_TYPE = "content-type";
    private static final byte[] JSON = Message.JSON.getBytes(UTF_8);

    String topicOf(String queue) {
        return topic == null ? queue : topic;
    }

    // The timestamp is left to the producer: with the staging time, retention could delete a replayed record at once.
    ProducerRecord<byte[], byte[]> of(Message<byte[]> message) {
        byte[] key = message.key() == null ? null : message.key().getBytes(UTF_8);
        var record =
                new ProducerRecord<>(topicOf(message.queue()), key, isTombstone(message) ? null : message.payload());
        Headers headers = record.headers();
        headers.add(ID, message.id().toString().getBytes(UTF_8));
        headers.add(
                CONTENT_TYPE,
                message.contentType().equals(Message.JSON)
                        ? JSON
                        : message.contentType().getBytes(UTF_8));
        MessageHeaders.of(message).forEach((name, value) -> {
            if (!isOurs(name)) {
                headers.add(name, value.getBytes(UTF_8));
            }
        });
        if (cloudEvents != null) {
            cloudEvents.attributes(message).forEach((name, value) -> headers.add("ce_" + name, value.getBytes(UTF_8)));
        }
        return record;
    }

    private static boolean isTombstone(Message<byte[]> message) {
        return message.payload().length == 0 && "true".equals(message.headers().get(MessageHeaders.TOMBSTONE));
    }

    private boolean isOurs(String header) {
        return header.equals(ID)
                || header.equalsIgnoreCase(CONTENT_TYPE)
                || header.equals(MessageHeaders.TOMBSTONE)
                || (cloudEvents != null && CloudEvents.isAttribute(header));
    }
}
