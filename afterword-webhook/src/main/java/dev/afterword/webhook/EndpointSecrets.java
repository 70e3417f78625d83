package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/**
 * The part of an endpoint that is stored encrypted. The URL and the headers are here too, as they often hold tokens.
 *
 * @param previous the signing secret before the last rotation, which also signs until {@code previousUntil}
 */
record EndpointSecrets(String url, Map<String, String> headers, String secret, String previous, Instant previousUntil) {
    private static final ObjectMapper JSON = new ObjectMapper();

    static EndpointSecrets read(byte[] json) {
        try {
            JsonNode node = JSON.readTree(json);
            var headers = new HashMap<String, String>();
            node.path("headers")
                    .properties()
                    .forEach(header ->
                            headers.put(header.getKey(), header.getValue().asText()));
            return new EndpointSecrets(
                    node.path("url").asText(),
                    headers,
                    node.path("secret").asText(),
                    node.path("previous").asText(),
                    Instant.parse(node.path("previousUntil").asText()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    byte[] write() {
        ObjectNode node = JSON.createObjectNode()
                .put("url", url)
                .put("secret", secret)
                .put("previous", previous)
                .put("previousUntil", previousUntil.toString());
        ObjectNode all = node.putObject("headers");
        headers.forEach(all::put);
        return node.toString().getBytes(UTF_8);
    }

    EndpointSecrets with(Endpoint endpoint) {
        return new EndpointSecrets(endpoint.url(), endpoint.headers(), secret, previous, previousUntil);
    }

    boolean signsTwice() {
        return Instant.now().isBefore(previousUntil);
    }

    @Override
    public String toString() {
        return "***";
    }
}
