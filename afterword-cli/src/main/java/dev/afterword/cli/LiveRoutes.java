package dev.afterword.cli;

import dev.afterword.AfterwordException;
import dev.afterword.Relay;
import dev.afterword.RouteOptions;
import dev.afterword.config.relay.QueueConfig;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.destination.Sender;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps a running relay's routes as the settings say. A route whose settings are the same is not disturbed. */
final class LiveRoutes {
    // The order in which routes win a queue. They are added in this order and removed in reverse, so that a pattern
    // never gets the messages of a queue that has a route of its own.
    private static final Comparator<String> WINNERS_FIRST = Comparator.comparing((String name) -> !name.contains("*"))
            .thenComparingInt(String::length)
            .thenComparing(Comparator.naturalOrder())
            .reversed();

    private final Map<String, Sender> senders = new ConcurrentHashMap<>();
    private final Map<String, Served> served = new HashMap<>();

    private record Served(QueueConfig settings, RouteOptions options, List<String> fileStamps) {
        Served(RelayConfig config, String name) {
            this(config.queue(name), config.options(name), ConfigWatch.stampsOf(config, name));
        }
    }

    /** The open destinations, which the relay closes. */
    Map<String, Sender> senders() {
        return Map.copyOf(senders);
    }

    /** Changes no route unless every new destination opens and {@code first} succeeds. Returns how many changed. */
    int apply(RelayConfig config, Relay relay, Runnable first) {
        var opened = new TreeMap<String, Sender>(WINNERS_FIRST);
        try {
            config.queues().keySet().stream()
                    .filter(name -> !new Served(config, name).equals(served.get(name)))
                    .forEach(name -> opened.put(name, open(config, name)));
            first.run();
        } catch (RuntimeException e) {
            opened.values().forEach(Sender::close);
            throw e;
        }
        opened.forEach((name, sender) -> {
            senders.put(name, sender);
            relay.add(config.route(name, () -> sender));
            served.put(name, new Served(config, name));
        });
        List<String> gone = served.keySet().stream()
                .filter(name -> !config.queues().containsKey(name))
                .sorted(WINNERS_FIRST.reversed())
                .toList();
        for (String name : gone) {
            senders.remove(name);
            served.remove(name);
            relay.remove(name);
        }
        return opened.size() + gone.size();
    }

    private static Sender open(RelayConfig config, String name) {
        try {
            return config.destination(name).orElseThrow().open();
        } catch (AfterwordException e) {
            throw new AfterwordException("The destination of " + name + " cannot be used: " + e.getMessage(), e);
        }
    }
}
