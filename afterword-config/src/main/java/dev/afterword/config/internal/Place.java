package dev.afterword.config.internal;

import dev.afterword.config.ConfigException;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A path in the settings. What a builder refuses here becomes an error that says where. */
record Place(String path) {
    static final Place TOP = new Place("");

    Place at(String name) {
        return new Place(path.isEmpty() ? name : path + "." + name);
    }

    ConfigException problem(String text) {
        return new ConfigException(path, text);
    }

    <R> R check(Supplier<R> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            throw problem(String.valueOf(e.getMessage()));
        }
    }

    <V, R> R required(String name, @Nullable V value, Function<V, R> step) {
        if (value == null) {
            throw at(name).problem("this setting is required");
        }
        return at(name).check(() -> step.apply(value));
    }

    /** Starts from a builder or an immutable value, to which the settings below this place are then applied. */
    <T> Chain<T> startWith(T target) {
        return new Chain<>(this, target);
    }

    /** What a module's classes make, or an error that names the module to add. */
    <R> R needing(String artifact, Supplier<R> step) {
        try {
            return check(step);
        } catch (NoClassDefFoundError e) {
            throw problem("this needs dev.afterword:" + artifact + " on the class path; add it as a dependency");
        }
    }

    record Chain<T>(Place place, T result) {
        <V> Chain<T> set(String name, @Nullable V value, BiFunction<T, V, T> setter) {
            return value == null ? this : new Chain<>(place, place.at(name).check(() -> setter.apply(result, value)));
        }

        Chain<T> setEach(String name, @Nullable Map<String, Secret> values, EntrySetter<T> setter) {
            Chain<T> chain = this;
            for (var entry :
                    Objects.requireNonNullElse(values, Map.<String, Secret>of()).entrySet()) {
                String key = entry.getKey();
                chain = chain.set(
                        name + "." + key, entry.getValue(), (to, value) -> setter.set(to, key, value.reveal()));
            }
            return chain;
        }
    }

    interface EntrySetter<T> {
        T set(T target, String key, String value);
    }
}
