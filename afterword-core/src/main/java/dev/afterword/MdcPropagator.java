package dev.afterword;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.MDC;

/** Carries SLF4J's MDC, so that a handler's log lines can be found by the request that staged its message. */
final class MdcPropagator implements Propagator {
    private static final String PREFIX = "mdc.";

    /** A large MDC is cut short, because it must not push a message's headers past their limit and fail a commit. */
    private static final int MOST_CHARACTERS = 4000;

    /** Micrometer and OpenTelemetry write these for the current span, and the handler has a span of its own. */
    private static final Set<String> OF_A_SPAN = Set.of("traceId", "spanId", "trace_id", "span_id", "trace_flags");

    @Override
    public void capture(Carrier carrier) {
        Map<String, String> entries = MDC.getCopyOfContextMap();
        if (entries == null) {
            return;
        }
        int room = MOST_CHARACTERS;
        for (var entry : new TreeMap<>(entries).entrySet()) {
            if (entry.getValue() == null || !isCarried(entry.getKey())) {
                continue;
            }
            String name = PREFIX + entry.getKey();
            int size = name.length() + entry.getValue().length();
            if (size <= room) {
                room -= size;
                carrier.put(name, entry.getValue());
            }
        }
    }

    private static boolean isCarried(String key) {
        return !key.startsWith("afterword.") && !OF_A_SPAN.contains(key);
    }

    @Override
    public Scope restore(Message<?> message) {
        if (message.context().isEmpty()) {
            return () -> {};
        }
        Map<String, String> previous = MDC.getCopyOfContextMap();
        message.context().forEach((name, value) -> {
            if (name.startsWith(PREFIX)) {
                MDC.put(name.substring(PREFIX.length()), value);
            }
        });
        return () -> MDC.setContextMap(previous == null ? Map.of() : previous);
    }
}
