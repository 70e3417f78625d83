package dev.afterword.destination;

import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.support.Texts;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The CloudEvents 1.0 attributes of a message, for destinations that send them as headers (binary mode).
 *
 * @param source a URI reference that names the producer, such as {@code /shop/orders}
 */
public record CloudEvents(String source) {
    private static final Pattern ATTRIBUTE_HEADER = Pattern.compile("ce[-_][a-z0-9]+", Pattern.CASE_INSENSITIVE);
    private static final int PREFIX = "ce-".length();

    public CloudEvents {
        if (!isReference(requireNonNull(source, "The CloudEvents source is null"))) {
            throw new IllegalArgumentException("The CloudEvents source " + Texts.quote(source)
                    + " is not a URI reference: write one such as /shop/orders");
        }
    }

    /** Whether this header of a message travels among the {@link #attributes}, and so not as it is. */
    public static boolean isAttribute(String header) {
        return ATTRIBUTE_HEADER.matcher(header).matches();
    }

    /**
     * The attributes by name, with no prefix. The type is the message's {@code type} header, or else its topic or queue. Headers
     * such as {@code ce-subject} add or replace attributes, except those that identify the event.
     */
    public Map<String, String> attributes(Message<?> message) {
        var attributes = new LinkedHashMap<String, String>();
        attributes.put(
                "type",
                message.headers().getOrDefault("type", Objects.requireNonNullElse(message.topic(), message.queue())));
        attributes.put("time", message.stagedAt().toString());
        if (message.key() != null) {
            attributes.put("partitionkey", message.key());
        }
        message.headers().forEach((name, value) -> {
            if (isAttribute(name)) {
                attributes.put(name.substring(PREFIX).toLowerCase(Locale.ROOT), value);
            }
        });
        attributes.put("specversion", "1.0");
        attributes.put("id", message.id().toString());
        attributes.put("source", source);
        // Both bindings carry it in the ordinary content-type header.
        attributes.remove("datacontenttype");
        return attributes;
    }

    private static boolean isReference(String text) {
        try {
            return !new URI(text).toString().isEmpty();
        } catch (URISyntaxException e) {
            return false;
        }
    }
}
