package dev.afterword.spring;

import dev.afterword.AfterwordException;
import dev.afterword.Inbox;
import dev.afterword.Outbox;
import dev.afterword.config.ConfigException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.transaction.IllegalTransactionStateException;

/**
 * The application's outboxes, one in each database that it stages in. Most applications have only one, which is also the
 * {@link Outbox} bean. An outbox is named after its data source bean, and behind an {@link AbstractRoutingDataSource}
 * after the lookup key too, as in {@code dataSource[acme]}. Thread-safe.
 */
public final class Outboxes {
    private final List<SpringDataSource> sources;
    private final List<Database> databases = new ArrayList<>();

    /**
     * One database with an outbox.
     *
     * @param url tells the targets of a routing data source apart; null for any other data source
     */
    record Database(
            String name,
            SpringDataSource source,
            DataSource pool,
            @Nullable String url,
            Outbox outbox,
            Inbox inbox) {}

    Outboxes(
            List<SpringDataSource> sources,
            Function<DataSource, Outbox> outboxes,
            Function<DataSource, Inbox> inboxes) {
        this.sources = sources;
        for (SpringDataSource source : sources) {
            targetsOf(source)
                    .forEach((name, target) -> databases.add(new Database(
                            name,
                            source,
                            target.pool(),
                            target.url(),
                            outboxes.apply(target.pool()),
                            inboxes.apply(target.pool()))));
        }
    }

    /** The names of the outboxes. The first is the one that the dashboard, capture and the schedules use. */
    public List<String> names() {
        return databases.stream().map(Database::name).toList();
    }

    public Outbox get(String name) {
        return database(name).outbox();
    }

    Database database(String name) {
        return databases.stream()
                .filter(database -> database.name().equals(name))
                .findFirst()
                .orElseThrow(
                        () -> new IllegalArgumentException("There is no outbox " + name + "; there are " + names()));
    }

    List<SpringDataSource> sources() {
        return sources;
    }

    List<Database> databases() {
        return databases;
    }

    Database first() {
        return databases.get(0);
    }

    /** The database that this connection of this data source leads to. */
    Database behind(SpringDataSource source, Connection connection) {
        for (Database database : databases) {
            if (database.source().equals(source)
                    && (database.url() == null || database.url().equals(urlOf(connection)))) {
                return database;
            }
        }
        throw new IllegalTransactionStateException("The data source " + source.name() + " led this transaction to a"
                + " database that has no outbox, so nothing would deliver the message. There are outboxes for "
                + names() + ": the targets that took writes when the application started.");
    }

    private record Target(DataSource pool, @Nullable String url) {}

    // A relay's threads have no lookup key, so each target needs a relay on its own pool.
    private static Map<String, Target> targetsOf(SpringDataSource source) {
        var routing = DataSourceUnwrapper.unwrap(source.pool(), AbstractRoutingDataSource.class);
        if (routing == null) {
            return Map.of(source.name(), new Target(source.pool(), null));
        }
        var pools = new LinkedHashMap<String, DataSource>();
        if (routing.getResolvedDefaultDataSource() != null) {
            pools.put(source.name(), routing.getResolvedDefaultDataSource());
        }
        routing.getResolvedDataSources().entrySet().stream()
                .sorted(Comparator.comparing(entry -> String.valueOf(entry.getKey())))
                .forEach(entry -> pools.put(source.name() + "[" + entry.getKey() + "]", entry.getValue()));
        var targets = new LinkedHashMap<String, Target>();
        pools.forEach((name, target) -> {
            DataSource pool = SpringDataSource.poolOf(target);
            String url = urlIfWritable(name, pool);
            if (url != null && targets.values().stream().noneMatch(earlier -> url.equals(earlier.url()))) {
                targets.put(name, new Target(pool, url));
            }
        });
        if (targets.isEmpty()) {
            throw new ConfigException(
                    "afterword.data-sources",
                    "the routing data source " + source.name() + " has no target that takes writes");
        }
        return targets;
    }

    // Many routing data sources send reads to a replica, which can hold no outbox of its own.
    private static @Nullable String urlIfWritable(String name, DataSource pool) {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet readOnly = statement.executeQuery("select current_setting('transaction_read_only')::bool")) {
            readOnly.next();
            return connection.isReadOnly() || readOnly.getBoolean(1) ? null : urlOf(connection);
        } catch (SQLException e) {
            throw new AfterwordException("The data source " + name + " cannot be reached: " + e.getMessage(), e);
        }
    }

    private static String urlOf(Connection connection) {
        try {
            return connection.getMetaData().getURL();
        } catch (SQLException e) {
            throw new AfterwordException("The transaction's connection is not usable: " + e.getMessage(), e);
        }
    }
}
