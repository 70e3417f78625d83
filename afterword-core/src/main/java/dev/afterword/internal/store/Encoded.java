package dev.afterword.internal.store;

import com.fasterxml.uuid.Generators;
import com.fasterxml.uuid.NoArgGenerator;
import dev.afterword.Draft;
import dev.afterword.JsonCodec;
import dev.afterword.Message;
import dev.afterword.internal.db.Json;
import dev.afterword.support.Limits;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A checked message that has its id and whose payload has become bytes, ready for a store. The id is a UUIDv7, so new
 * ids land at the end of an index.
 */
@SuppressWarnings("ArrayRecordComponent") // never compared, and a copy would double the memory
public record Encoded(
        UUID id,
        Draft draft,
        byte[] payload,
        Map<String, String> headers,
        @Nullable String tenant) {
    private static final NoArgGenerator IDS = Generators.timeBasedEpochGenerator();

    /** Encodes a draft. Its own headers and tenant win over those of the staging thread. */
    public static Encoded of(
            Draft draft, Map<String, String> ambientHeaders, @Nullable String ambientTenant, JsonCodec json) {
        byte[] payload = draft.payload() instanceof byte[] raw ? raw : json.encode(draft.payload());
        if (payload.length > Limits.PAYLOAD_BYTES) {
            throw refused(
                    draft,
                    "has " + payload.length + " bytes, over the limit of 8 MiB (" + Limits.PAYLOAD_BYTES + " bytes)");
        }
        if (draft.payload() instanceof byte[] && draft.contentType().equals(Message.JSON)) {
            String problem = Json.problemWith(payload);
            if (problem != null) {
                throw refused(draft, "is not JSON: " + problem + ". If it is something else, give it a content type.");
            }
        }
        Map<String, String> headers = draft.headers();
        if (!ambientHeaders.isEmpty()) {
            headers = new HashMap<>(ambientHeaders);
            headers.putAll(draft.headers());
            Limits.checkHeaders(headers);
        }
        Limits.checkTenant(ambientTenant);
        return new Encoded(
                IDS.generate(), draft, payload, headers, draft.tenant() == null ? ambientTenant : draft.tenant());
    }

    /** Null if it is published. */
    public @Nullable String queue() {
        return draft.published() ? null : draft.queue();
    }

    /** Null unless it is published. */
    public @Nullable String topic() {
        return draft.published() ? draft.queue() : null;
    }

    private static IllegalArgumentException refused(Draft draft, String problem) {
        return new IllegalArgumentException(
                "The payload for " + (draft.published() ? "topic " : "queue ") + draft.queue() + " " + problem);
    }
}
