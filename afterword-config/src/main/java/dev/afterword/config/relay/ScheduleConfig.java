package dev.afterword.config.relay;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.afterword.Draft;
import dev.afterword.OutboxQueue;
import dev.afterword.Schedule;
import dev.afterword.Topic;
import dev.afterword.config.ConfigPath;
import dev.afterword.support.Texts;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stages a message at each tick of a cron expression.
 *
 * @param cron five fields as in a crontab, or six that begin with the second
 * @param zone such as Europe/Berlin; UTC by default
 * @param queue the queue that gets the message; or give a topic
 * @param topic the topic that the message is published to; or give a queue
 * @param payload JSON; an empty object by default
 */
public record ScheduleConfig(
        @Nullable String cron,
        @Nullable String zone,
        @Nullable String queue,
        @Nullable String topic,
        @Nullable String payload) {

    Schedule schedule(String name) {
        ConfigPath path = ConfigPath.ROOT.at("schedules").at(name);
        ZoneId zoneId = path.required("zone", Objects.requireNonNullElse(zone, "UTC"), ScheduleConfig::zoneOf);
        Draft message = message(path);
        return path.required("cron", cron, expression -> Schedule.of(name, expression, zoneId, message));
    }

    private Draft message(ConfigPath path) {
        if ((queue == null) == (topic == null)) {
            throw path.problem("give either a queue or a topic");
        }
        byte[] json = path.required("payload", Objects.requireNonNullElse(payload, "{}"), ScheduleConfig::checkedJson);
        return topic != null
                ? path.required("topic", topic, name -> Topic.raw(name).message(json))
                : path.required("queue", queue, name -> OutboxQueue.raw(name).message(json));
    }

    private static byte[] checkedJson(String text) {
        try {
            new ObjectMapper()
                    .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                    .readTree(text);
            return text.getBytes(UTF_8);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("expected JSON, such as {\"report\": \"daily\"}");
        }
    }

    /** Finds a zone in any letter case. */
    private static ZoneId zoneOf(String name) {
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(name::equalsIgnoreCase)
                    .findFirst()
                    .orElse(name));
        } catch (DateTimeException e) {
            throw new IllegalArgumentException(
                    "there is no zone " + Texts.quote(name) + "; write one such as Europe/Berlin or UTC");
        }
    }
}
