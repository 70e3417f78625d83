package dev.afterword.bullmq;

import java.time.Instant;
import java.util.Map;

/** A job that this worker has locked. Instances are compared by identity, since a job can be claimed again. */
final class ClaimedJob {
    private final Reply fields;
    private final String token;

    /** The fields are in the order of claim.lua. */
    ClaimedJob(Reply fields, String token) {
        this.fields = fields;
        this.token = token;
    }

    /** Adds the job's id and its lock token to a script's arguments. */
    void identify(Arguments arguments) {
        arguments.add(fields.bytes(0)).add(token);
    }

    BullJob<byte[]> job(String queue, Map<String, String> headers) {
        Instant addedAt = Instant.ofEpochMilli(fields.number(4));
        return new BullJob<>(fields.text(0), queue, fields.text(1), fields.bytes(2), headers, addedAt, attempt());
    }

    byte[] options() {
        return fields.bytes(3);
    }

    int attempt() {
        return (int) fields.number(5) + 1;
    }

    /** A JSON array with one entry for each earlier failure, or nothing. */
    byte[] stackTraces() {
        return fields.bytes(6);
    }

    /** The reason for which BullMQ has marked the job to fail without running, such as too many stalls; or empty. */
    String deferredFailure() {
        return fields.text(7);
    }

    /** The feature that it needs and only Node workers have, or empty. */
    String missingFeature() {
        return fields.text(8);
    }
}
