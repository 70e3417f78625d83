package dev.afterword;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All the propagators of an outbox, applied as one. */
final class Propagators {
    private final List<Propagator> all;

    Propagators(List<Propagator> all) {
        this.all = List.copyOf(all);
    }

    /** Asks each propagator what the messages that this thread is staging are to carry. */
    Captured capture() {
        var captured = new Captured();
        all.forEach(propagator -> propagator.capture(captured));
        return captured;
    }

    /** Restores each propagator's part in order. Closing the result undoes them in reverse, even if one throws. */
    Propagator.Scope restore(Message<?> message) {
        return restore(message, 0);
    }

    private Propagator.Scope restore(Message<?> message, int from) {
        if (from == all.size()) {
            return () -> {};
        }
        Propagator.Scope first = all.get(from).restore(message);
        try {
            Propagator.Scope rest = restore(message, from + 1);
            return () -> {
                try (first) {
                    rest.close();
                }
            };
        } catch (RuntimeException | Error e) {
            first.close();
            throw e;
        }
    }

    /** What the propagators captured for one call. */
    static final class Captured implements Propagator.Carrier {
        private final Map<String, String> context = new HashMap<>();
        private final Map<String, String> headers = new HashMap<>();

        private @Nullable String tenant;

        @Override
        public void put(String name, String value) {
            context.put(name, requireNonNull(value, () -> "The context's " + name + " is null"));
        }

        @Override
        public void header(String name, String value) {
            headers.put(name, value);
        }

        @Override
        public void tenant(String name) {
            tenant = name;
        }

        @Nullable
        String tenant() {
            return tenant;
        }

        /** The headers to store, one of which holds the context. */
        Map<String, String> headers() {
            String written = ContextHeader.write(context);
            if (written != null) {
                headers.put(ContextHeader.NAME, written);
            }
            return headers;
        }
    }
}
