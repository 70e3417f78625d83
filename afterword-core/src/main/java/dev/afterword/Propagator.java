package dev.afterword;

import static java.util.Objects.requireNonNull;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries something that belongs to the staging thread, such as its tenant or its logging context, to the thread that
 * handles the message. Give any number to {@link Outbox.Builder#propagator}. Implementations are thread-safe.
 */
public interface Propagator {
    /** Called on the staging thread, to say what its messages are to carry. */
    void capture(Carrier carrier);

    /**
     * Called on the handler's thread before the handler runs. If it throws, the attempt fails and the handler does not
     * run, so that no handler ever works in the wrong context.
     */
    Scope restore(Message<?> message);

    /**
     * Carries SLF4J's MDC, up to 4,000 characters of it. It leaves out Afterword's own entries and those of a trace,
     * which describe the staging thread and would be wrong in the handler's.
     */
    static Propagator mdc() {
        return new MdcPropagator();
    }

    /**
     * Carries one text, such as a user's id or a locale, in {@link Message#context} under this name.
     *
     * @param getter reads the thread's value, or null if it has none
     * @param setter sets the thread's value, and clears it when given null
     */
    static Propagator of(String name, Supplier<@Nullable String> getter, Consumer<@Nullable String> setter) {
        requireNonNull(name, "The name is null");
        return new ValuePropagator(
                getter,
                setter,
                (carrier, value) -> carrier.put(name, value),
                message -> message.context().get(name));
    }

    /**
     * Carries the thread's tenant as {@link Message#tenant}, which subscriptions, filters and erasure select by.
     *
     * @param getter reads the thread's tenant, or null if it has none
     * @param setter sets the thread's tenant, and clears it when given null
     */
    static Propagator tenant(Supplier<@Nullable String> getter, Consumer<@Nullable String> setter) {
        return new ValuePropagator(getter, setter, Carrier::tenant, Message::tenant);
    }

    /** Takes what a propagator captures. */
    interface Carrier {
        /** Adds an entry to {@link Message#context}, which handlers see and no destination sends on. */
        void put(String name, String value);

        /** Adds a header, which destinations do send on. A message's own header of that name wins. */
        void header(String name, String value);

        /** Names the tenant of each message that names none itself. */
        void tenant(String name);
    }

    /** Puts the thread back as it was when it is closed. */
    @FunctionalInterface
    interface Scope extends AutoCloseable {
        @Override
        void close();
    }
}
