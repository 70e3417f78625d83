package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads a claimed job's {@code opts}, which any producer may have written. An invalid option counts as absent. */
record JobOptions(JsonNode json) {
    /** A retention as finish.lua takes it: a count and an age, each -1 for no limit. */
    static final String KEEP_ALL = "-1 -1";

    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();
    private static final String KEEP_NONE = "0 -1";
    private static final int MOST_STACK_TRACES = 20;

    static JobOptions read(byte[] options) {
        return new JobOptions(parse(options));
    }

    /** Whether Node can parse these bytes. It reads them as UTF-8, whatever they look like. */
    static boolean isJson(byte[] payload) {
        try {
            return !JSON.readTree(new String(payload, UTF_8)).isMissingNode();
        } catch (IOException e) {
            return false;
        }
    }

    int attempts() {
        return json.path("attempts").asInt(1);
    }

    Backoff backoff() {
        return Backoff.read(json.path("backoff"));
    }

    Map<String, String> headers() {
        JsonNode headers = json.path("headers");
        return headers.isEmpty()
                ? Map.of()
                : headers.propertyStream()
                        .collect(Collectors.toUnmodifiableMap(
                                Map.Entry::getKey, header -> header.getValue().asText("")));
    }

    String completedRetention() {
        return retention(json.path("removeOnComplete"));
    }

    String failedRetention() {
        return retention(json.path("removeOnFail"));
    }

    /** The earlier traces and this one, as JSON, within the job's limit. */
    String stackTraces(byte[] earlier, String trace) {
        ArrayNode traces = parse(earlier) instanceof ArrayNode array ? array : JSON.createArrayNode();
        traces.add(trace);
        int limit = Math.max(0, json.path("stackTraceLimit").asInt(MOST_STACK_TRACES));
        while (traces.size() > limit) {
            traces.remove(0);
        }
        return traces.toString();
    }

    private static String retention(JsonNode option) {
        if (option.isBoolean()) {
            return option.booleanValue() ? KEEP_NONE : KEEP_ALL;
        }
        long count = limit(option.isObject() ? option.path("count") : option);
        return count == 0 ? KEEP_NONE : count + " " + limit(option.path("age"));
    }

    private static long limit(JsonNode value) {
        return value.isNumber() && value.asDouble(-1) >= 0 ? (long) Math.ceil(value.asDouble(-1)) : -1;
    }

    private static JsonNode parse(byte[] json) {
        try {
            return JSON.readTree(json);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }
}
