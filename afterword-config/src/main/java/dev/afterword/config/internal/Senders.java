package dev.afterword.config.internal;

import dev.afterword.AfterwordException;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Open destinations by queue name or pattern, for {@code Admin.withSenders} to look behind. They send nothing. */
public final class Senders implements AutoCloseable {
    private final Map<String, Sender> open = new LinkedHashMap<>();

    Senders(RelayConfig settings) {
        for (String name : settings.queues().keySet()) {
            settings.destination(name).ifPresent(destination -> open.put(name, open(destination)));
        }
    }

    public Map<String, Sender> all() {
        return Collections.unmodifiableMap(open);
    }

    @Override
    public void close() {
        open.values().forEach(Sender::close);
    }

    private static Sender open(Destination destination) {
        try {
            return destination.open();
        } catch (AfterwordException e) {
            return new Refused(e);
        }
    }

    /** One destination that is set up wrongly is a finding, and must not hide the other queues. */
    private record Refused(AfterwordException reason) implements Sender {
        @Override
        public void send(List<Delivery> batch) {
            throw reason;
        }

        @Override
        public void probe(String queue) {
            throw reason;
        }

        @Override
        public Optional<Downstream> downstream(String queue) {
            throw reason;
        }
    }
}
