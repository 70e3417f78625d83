package dev.afterword.destination;

import dev.afterword.Message;
import java.util.LinkedHashMap;
import java.util.Map;

/** The headers in which destinations pass on what a message has besides its payload, so that all use the same names. */
public final class MessageHeaders {
    /** The topic that the message was published to. */
    public static final String TOPIC = "afterword-topic";

    /** The tenant that the message belongs to. */
    public static final String TENANT = "afterword-tenant";

    /** The message's key, for a destination that has no field of its own for one. */
    public static final String KEY = "afterword-key";

    /** The id of the row in your own table, where that is not a UUID. */
    public static final String ROW_ID = "afterword-row-id";

    /** Set to {@code true} on an empty payload that stands for null, which deletes its key in a compacted topic. */
    public static final String TOMBSTONE = "afterword-tombstone";

    private MessageHeaders() {}

    /** The message's own headers, with its topic and tenant if it has them. */
    public static Map<String, String> of(Message<?> message) {
        if (message.topic() == null && message.tenant() == null) {
            return message.headers();
        }
        var headers = new LinkedHashMap<>(message.headers());
        if (message.topic() != null) {
            headers.put(TOPIC, message.topic());
        }
        if (message.tenant() != null) {
            headers.put(TENANT, message.tenant());
        }
        return headers;
    }
}
