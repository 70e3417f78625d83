package dev.afterword;

import static java.util.Objects.requireNonNull;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Carries one thread-bound text.
 *
 * @param store puts the text into the messages being staged
 * @param load finds it again in a delivered message
 */
record ValuePropagator(
        Supplier<@Nullable String> getter,
        Consumer<@Nullable String> setter,
        BiConsumer<Carrier, String> store,
        Function<Message<?>, @Nullable String> load)
        implements Propagator {

    ValuePropagator {
        requireNonNull(getter, "The getter is null");
        requireNonNull(setter, "The setter is null");
    }

    @Override
    public void capture(Carrier carrier) {
        String value = getter.get();
        if (value != null) {
            store.accept(carrier, value);
        }
    }

    // A message without the value clears it, as the thread may have inherited one from the thread that made it.
    @Override
    public Scope restore(Message<?> message) {
        String previous = getter.get();
        setter.accept(load.apply(message));
        return () -> setter.accept(previous);
    }
}
