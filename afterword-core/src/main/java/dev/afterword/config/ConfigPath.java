package dev.afterword.config;

import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a setting stands, such as {@code queues.email.webhook.url}. Settings are applied through it, so that a value
 * which a builder refuses becomes a {@link ConfigException} that names the setting.
 */
public record ConfigPath(String path) {
    public static final ConfigPath ROOT = new ConfigPath("");

    /** The path of a setting inside this one. */
    public ConfigPath at(String name) {
        return new ConfigPath(path.isEmpty() ? name : path + "." + name);
    }

    /** An error about this setting, for the caller to throw. */
    public ConfigException problem(String text) {
        return new ConfigException(path, text);
    }

    /** Runs the step, and reports an {@link IllegalArgumentException} from it as an error about this setting. */
    public <R> R check(Supplier<R> step) {
        try {
            return step.get();
        } catch (IllegalArgumentException e) {
            throw new ConfigException(path, String.valueOf(e.getMessage()), e instanceof Secret.Missing);
        }
    }

    /** Applies the step to a setting that must be present. */
    public <V, R> R required(String name, @Nullable V value, Function<V, R> step) {
        if (value == null) {
            throw at(name).problem("this setting is required");
        }
        return at(name).check(() -> step.apply(value));
    }

    /** Starts from a builder or an immutable value, to which the optional settings inside this one are applied. */
    public <T> Chain<T> startWith(T target) {
        return new Chain<>(this, target);
    }

    /** A builder or value with the settings that have been applied to it so far. */
    public record Chain<T>(ConfigPath path, T result) {
        /** Applies one setting, unless the user left it out. */
        public <V> Chain<T> set(String name, @Nullable V value, BiFunction<T, V, T> setter) {
            return value == null ? this : new Chain<>(path, path.at(name).check(() -> setter.apply(result, value)));
        }

        /** Applies each entry of a map, such as a webhook's headers. */
        public Chain<T> setEach(String name, @Nullable Map<String, Secret> values, EntrySetter<T> setter) {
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

    /** Applies one entry of a map to a builder or value. */
    public interface EntrySetter<T> {
        T set(T target, String key, String value);
    }
}
