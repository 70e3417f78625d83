package dev.afterword.spring;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.Capture;
import dev.afterword.config.ConfigException;
import dev.afterword.config.relay.CaptureConfig;
import dev.afterword.config.relay.DestinationPlugins;
import dev.afterword.config.relay.RelayConfig;
import dev.afterword.destination.DestinationConfig;
import dev.afterword.support.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindContext;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/** The {@code afterword.*} properties, bound to the model of the relay's YAML. */
record AfterwordProperties(RelayConfig config, StarterSettings starter) {
    static AfterwordProperties of(ConfigurableEnvironment environment) {
        boolean producer = "false".equalsIgnoreCase(environment.getProperty("afterword.relay.enabled"));
        var sources = new ArrayList<ConfigurationPropertySource>();
        for (var source : environment.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> listed) {
                sources.add(settingsIn(listed, producer));
            }
        }
        var conversions = new ApplicationConversionService();
        conversions.addConverter(String.class, Duration.class, Durations::parse);
        var binder = new Binder(sources, value -> resolve(environment, value), conversions);
        try {
            return new AfterwordProperties(
                    binder.bind(PropertyNames.PREFIX, Bindable.of(RelayConfig.class), new DestinationTypes())
                            .orElse(RelayConfig.EMPTY),
                    binder.bind(PropertyNames.PREFIX, StarterSettings.class).orElse(StarterSettings.EMPTY));
        } catch (BindException e) {
            // Without the cause, as Spring's report of it prints the value.
            throw new ConfigException(
                    e.getName().toString().replace(PropertyNames.DESTINATIONS + ".", "."),
                    String.valueOf(NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
        }
    }

    private static ConfigurationPropertySource settingsIn(EnumerablePropertySource<?> source, boolean producer) {
        boolean variables = source instanceof SystemEnvironmentPropertySource;
        // These two also hold what is meant for others, such as the command line's AFTERWORD_URL.
        boolean shared =
                variables || source.getName().equals(StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME);
        var settings = new MapConfigurationPropertySource();
        for (String given : source.getPropertyNames()) {
            String name = variables ? given.toLowerCase(Locale.ROOT).replace('_', '.') : given;
            Object value = PropertyNames.isOurs(name) ? source.getProperty(given) : null;
            if (value == null) {
                continue;
            }
            Optional<String> canonical = PropertyNames.canonical(name);
            canonical.ifPresent(known -> settings.put(known, value.toString()));
            // A producer may share its file with the relays without having the modules of their destinations.
            boolean forRelays = producer && name.startsWith(PropertyNames.PREFIX + ".queues.");
            if (canonical.isEmpty() && !shared && !forRelays) {
                throw new ConfigException(name, PropertyNames.unknown(name));
            }
        }
        return settings;
    }

    // Spring's binder would take an unresolved ${SECRET} for the secret.
    private static @Nullable Object resolve(ConfigurableEnvironment environment, @Nullable Object value) {
        if (!(value instanceof String text)) {
            return value;
        }
        String resolved;
        try {
            resolved = environment.resolveRequiredPlaceholders(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(String.valueOf(e.getMessage()).replaceFirst("(?s) in value .*", ""));
        }
        // Spring would take some as unset, and send others on as they are, such as an empty API key.
        if (resolved.isBlank()) {
            throw new IllegalArgumentException("this has no value; give one, or leave the setting out");
        }
        return resolved;
    }

    boolean relayEnabled() {
        return starter.relay() == null || !Boolean.FALSE.equals(starter.relay().enabled());
    }

    boolean migrate() {
        return Objects.requireNonNullElse(starter.migrate(), config.table() == null);
    }

    /** Replication cannot use a pool's connections, so it opens its own with the pool's URL and credentials. */
    Optional<Capture> capture(DataSource pool) {
        CaptureConfig capture = config.capture();
        if (capture == null) {
            return Optional.empty();
        }
        if (capture.url() != null || capture.mark() != null) {
            return Optional.of(
                    capture.from(() -> Objects.requireNonNull(capture.url()).reveal()));
        }
        HikariDataSource hikari = DataSourceUnwrapper.unwrap(pool, HikariConfigMXBean.class, HikariDataSource.class);
        if (hikari == null || hikari.getJdbcUrl() == null) {
            throw new ConfigException("afterword.capture.url", "set it to a JDBC URL, as the data source shows none");
        }
        return Optional.of(
                capture.from(hikari::getJdbcUrl).withCredentials(hikari.getUsername(), hikari.getPassword()));
    }

    /** Tells Spring which record holds a destination's settings, as a queue's map of them names only the interface. */
    private static final class DestinationTypes implements BindHandler {
        @Override
        @SuppressWarnings("unchecked") // the record implements the interface that was asked for
        public <T> Bindable<T> onStart(ConfigurationPropertyName name, Bindable<T> target, BindContext context) {
            if (target.getType().toClass() != DestinationConfig.class) {
                return target;
            }
            String destination = name.getLastElement(ConfigurationPropertyName.Form.ORIGINAL);
            return (Bindable<T>)
                    Bindable.of(requireNonNull(DestinationPlugins.types().get(destination)));
        }
    }
}
