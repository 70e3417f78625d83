package dev.afterword.aws;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.MessageHeaders;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A message in the form that both SQS and SNS accept: a body of text, and at most ten attributes. */
record Entry(Delivery delivery, String body, Map<String, String> attributes, int bytes) {
    /** The data type of every attribute. */
    static final String STRING = "String";

    private static final String ENCODING = "content-transfer-encoding";
    private static final String OTHER_HEADERS = "afterword-headers";
    private static final Set<String> OURS = Set.of("id", "content-type", ENCODING, OTHER_HEADERS, MessageHeaders.KEY);
    private static final int MOST_ATTRIBUTES = 10;
    private static final Pattern ATTRIBUTE_NAME = Pattern.compile("(?i)(?!aws\\.|amazon\\.)[\\w-]+(\\.[\\w-]+)*");
    private static final Pattern GROUP_ID = Pattern.compile("[!-~]{1,128}");

    /** Consumers filter and trace by these, so they are the last to be moved into {@link #OTHER_HEADERS}. */
    private static final List<String> PREFERRED =
            List.of(MessageHeaders.TOPIC, MessageHeaders.TENANT, "type", "traceparent");

    static Entry of(Delivery delivery) {
        Message<byte[]> message = delivery.message();
        var attributes = new LinkedHashMap<String, String>();
        attributes.put("id", message.id().toString());
        attributes.put("content-type", message.contentType());
        String body = new String(message.payload(), UTF_8);
        int bytes = message.payload().length;
        // Decoding puts U+FFFD in place of bytes that are not UTF-8, so only then is the comparison needed.
        if (!isAllowed(body)
                || (body.indexOf(0xFFFD) >= 0 && !Arrays.equals(body.getBytes(UTF_8), message.payload()))) {
            body = Base64.getEncoder().encodeToString(message.payload());
            bytes = body.length();
            attributes.put(ENCODING, "base64");
        }
        addHeaders(message, attributes);
        for (var attribute : attributes.entrySet()) {
            bytes += attribute.getKey().length()
                    + STRING.length()
                    + attribute.getValue().getBytes(UTF_8).length;
        }
        return new Entry(delivery, body, attributes, bytes);
    }

    /** Adds the headers that the services take as attributes, and the rest as one JSON object. */
    private static void addHeaders(Message<?> message, Map<String, String> attributes) {
        Map<String, String> all = MessageHeaders.of(message);
        var headers = new LinkedHashMap<String, String>();
        if (message.key() != null) {
            headers.put(MessageHeaders.KEY, message.key());
        }
        Stream.concat(
                        PREFERRED.stream().filter(all::containsKey),
                        all.keySet().stream().sorted())
                .filter(name -> !OURS.contains(name))
                .forEach(name -> headers.put(name, requireNonNull(all.get(name))));
        boolean allFit = attributes.size() + headers.size() <= MOST_ATTRIBUTES
                && headers.entrySet().stream().allMatch(Entry::isAttribute);
        int room = allFit ? MOST_ATTRIBUTES : MOST_ATTRIBUTES - 1;
        ObjectNode others = JsonNodeFactory.instance.objectNode();
        for (var header : headers.entrySet()) {
            if (attributes.size() < room && isAttribute(header)) {
                attributes.put(header.getKey(), header.getValue());
            } else {
                others.put(header.getKey(), header.getValue());
            }
        }
        if (!others.isEmpty()) {
            // JSON escapes the control characters, but not these two, which the services refuse as well.
            attributes.put(
                    OTHER_HEADERS,
                    others.toString().replace("\uFFFE", "\\uFFFE").replace("\uFFFF", "\\uFFFF"));
        }
    }

    private static boolean isAttribute(Map.Entry<String, String> header) {
        return ATTRIBUTE_NAME.matcher(header.getKey()).matches()
                && !header.getValue().isBlank()
                && isAllowed(header.getValue());
    }

    /** The services allow the characters that XML does. */
    private static boolean isAllowed(String text) {
        return text.chars().allMatch(c -> c >= ' ' ? c < 0xFFFE : c == '\t' || c == '\n' || c == '\r');
    }

    /** In a FIFO queue or topic, a key is a group. A key that is no valid group id is replaced by its SHA-256. */
    String groupId() {
        Message<byte[]> message = delivery.message();
        String key = message.key();
        if (key == null) {
            return message.id().toString();
        }
        return GROUP_ID.matcher(key).matches() ? key : HexFormat.of().formatHex(sha256(key));
    }

    /** The message id, except for a replay, which within five minutes would be acknowledged and then dropped. */
    String deduplicationId() {
        Message<byte[]> message = delivery.message();
        return message.replayed()
                ? message.id() + "-" + UUID.randomUUID()
                : message.id().toString();
    }

    private static byte[] sha256(String text) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new AfterwordException("This JVM cannot compute SHA-256", e);
        }
    }
}
