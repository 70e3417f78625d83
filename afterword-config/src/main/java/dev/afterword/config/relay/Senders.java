package dev.afterword.config.relay;

import dev.afterword.AfterwordException;
import dev.afterword.config.ConfigException;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Destination;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Opens each queue's destination for an operator's command, which probes it or reads the queue behind it, and sends
 * nothing.
 */
public final class Senders implements AutoCloseable {
    private final Map<String, Sender> open = new LinkedHashMap<>();
    private final List<String> unopened = new ArrayList<>();

    Senders(RelayConfig settings) {
        for (String name : settings.queues().keySet()) {
            try {
                settings.destination(name).ifPresent(destination -> open.put(name, open(destination)));
            } catch (ConfigException e) {
                open.put(name, new Unopened(e));
                unopened.add(String.valueOf(e.getMessage()));
            }
        }
    }

    public Map<String, Sender> all() {
        return Collections.unmodifiableMap(open);
    }

    /** Why some destinations were not opened: one line for each whose secret is missing. */
    public List<String> unopened() {
        return List.copyOf(unopened);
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

    /** A destination whose secret is missing. Probing it fails, but commands that only read the outbox still work. */
    private record Unopened(ConfigException reason) implements Sender {
        @Override
        public void send(List<Delivery> batch) {
            throw reason;
        }

        @Override
        public void probe(String queue) {
            throw reason;
        }
    }

    /** A destination that is set up wrongly. It reports its error when it is used, so that the other queues still show. */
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
