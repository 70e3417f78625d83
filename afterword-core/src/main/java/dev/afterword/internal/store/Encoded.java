package dev.afterword.internal.store;

import dev.afterword.Draft;
import dev.afterword.JsonCodec;
import dev.afterword.Message;
import dev.afterword.internal.db.Json;
import dev.afterword.support.Limits;
import java.util.HashMap;
import java.util.Map;

/** A checked message whose payload has become bytes. */
@SuppressWarnings("ArrayRecordComponent") // never compared, and a copy would double the memory
public record Encoded(Draft draft, byte[] payload, Map<String, String> headers) {

    /** Encodes a draft. Its own headers win over the ambient ones. */
    public static Encoded of(Draft draft, Map<String, String> ambientHeaders, JsonCodec json) {
        byte[] payload = draft.payload() instanceof byte[] raw ? raw : json.encode(draft.payload());
        if (payload.length > Limits.PAYLOAD_BYTES) {
            throw new IllegalArgumentException("The payload for queue " + draft.queue() + " has " + payload.length
                    + " bytes, over the limit of 8 MiB (" + Limits.PAYLOAD_BYTES + " bytes)");
        }
        if (draft.payload() instanceof byte[] && draft.contentType().equals(Message.JSON)) {
            String problem = Json.problemWith(payload);
            if (problem != null) {
                throw new IllegalArgumentException("The payload for queue " + draft.queue() + " is not JSON: " + problem
                        + ". If it is something else, give it a content type.");
            }
        }
        if (ambientHeaders.isEmpty()) {
            return new Encoded(draft, payload, draft.headers());
        }
        var headers = new HashMap<>(ambientHeaders);
        headers.putAll(draft.headers());
        Limits.checkHeaders(headers);
        return new Encoded(draft, payload, headers);
    }

    public boolean hasNoOptions() {
        return draft.key() == null
                && draft.dedupeKey() == null
                && draft.priority() == 0
                && draft.deliverAt() == null
                && draft.delay() == null
                && headers.isEmpty();
    }
}
