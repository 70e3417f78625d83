package dev.afterword.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/**
 * Merges the user's producer properties with Afterword's defaults, and refuses those that could lose or reorder
 * messages.
 */
record ProducerSettings(String servers, Map<String, String> own) {
    private static final String REQUEST_TIMEOUT = "request.timeout.ms";
    private static final String DELIVERY_TIMEOUT = "delivery.timeout.ms";
    private static final String MAX_BLOCK = "max.block.ms";
    private static final String BATCH_SIZE = "batch.size";
    private static final String LINGER = "linger.ms";
    private static final long MARGIN_MILLIS = 5000;

    // The relay batches, and a key waits for each acknowledgement, so lingering only adds delay. A broker takes one
    // request of a connection at a time, so small batches cap the rate. Short timeouts let the breaker open soon.
    private static final Map<String, String> DEFAULTS =
            Map.of(LINGER, "0", BATCH_SIZE, "65536", MAX_BLOCK, "5000", REQUEST_TIMEOUT, "10000");

    /** The values that these may have; none, if the property is not the user's to set. */
    private static final Map<String, List<String>> FIXED = Map.of(
            "acks", List.of("all", "-1"),
            "enable.idempotence", List.of("true"),
            "partitioner.ignore.keys", List.of("false"),
            "bootstrap.servers", List.of(),
            "transactional.id", List.of(),
            "key.serializer", List.of(),
            "value.serializer", List.of());

    ProducerSettings with(String name, String value) {
        requireNonNull(name, "A producer property's name is null");
        requireNonNull(value, () -> "The producer property " + name + " is null");
        List<String> allowed = FIXED.get(name);
        if (allowed != null && !allowed.contains(value.strip().toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException("The producer property " + name
                    + (allowed.isEmpty()
                            ? " is Afterword's to set"
                            : " must be " + allowed.get(0) + ", or messages could be lost or reordered"));
        }
        checkType(name, value);
        var more = new HashMap<>(own);
        more.put(name, value);
        return new ProducerSettings(servers, Map.copyOf(more));
    }

    // Other names pass, as login modules and interceptors read properties of their own.
    private static void checkType(String name, String value) {
        ConfigDef.ConfigKey known = ProducerConfig.configDef().configKeys().get(name);
        if (known == null) {
            return;
        }
        try {
            Object parsed = ConfigDef.parseType(name, value, known.type);
            if (known.validator != null) {
                known.validator.ensureValid(name, parsed);
            }
        } catch (ConfigException e) {
            throw new IllegalArgumentException(e.getMessage());
        }
    }

    int batchSize() {
        return (int) number(BATCH_SIZE);
    }

    Map<String, Object> forProducer(int batchSize) {
        var all = new HashMap<String, Object>(DEFAULTS);
        all.putAll(own);
        all.put(BATCH_SIZE, batchSize);
        all.put(DELIVERY_TIMEOUT, Math.toIntExact(deliveryMillis()));
        all.put("bootstrap.servers", servers);
        all.put("acks", "all");
        // Set explicitly, a conflicting property is an error; left as the default, it turns idempotence off.
        all.put("enable.idempotence", "true");
        return all;
    }

    Map<String, Object> forAdmin() {
        Map<String, Object> all = forProducer(batchSize());
        all.keySet()
                .removeIf(name -> ProducerConfig.configNames().contains(name)
                        && !AdminClientConfig.configNames().contains(name));
        return all;
    }

    int blockMillis() {
        return (int) Math.min(Integer.MAX_VALUE, number(MAX_BLOCK));
    }

    /** Longer than asking for the topic's limit and sending can take, so that an outage is reported as one and spends no attempt. */
    Duration deadline() {
        return Duration.ofMillis(2L * blockMillis() + deliveryMillis() + 2 * MARGIN_MILLIS);
    }

    private long deliveryMillis() {
        return own.containsKey(DELIVERY_TIMEOUT)
                ? number(DELIVERY_TIMEOUT)
                : Math.min(Integer.MAX_VALUE, number(REQUEST_TIMEOUT) + number(LINGER) + MARGIN_MILLIS);
    }

    private long number(String name) {
        return Long.parseLong(
                requireNonNull(own.getOrDefault(name, DEFAULTS.get(name))).strip());
    }

    /** Leaves out the properties, which may hold passwords. */
    @Override
    public String toString() {
        return servers;
    }
}
