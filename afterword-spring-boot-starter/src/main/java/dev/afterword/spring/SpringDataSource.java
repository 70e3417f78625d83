package dev.afterword.spring;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfigMXBean;
import com.zaxxer.hikari.HikariDataSource;
import dev.afterword.config.ConfigException;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.jdbc.DataSourceUnwrapper;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** A data source bean that has an outbox. It knows the pool behind Spring's proxies, and the thread's connection to it. */
final class SpringDataSource {
    private static final String PROPERTY = "afterword.data-sources";
    private static final int USUAL_POOL_SIZE = 10;

    private final String name;
    private final JdbcProbe probe;
    /** What Spring binds this data source's connections to. */
    private final DataSource resource;

    private SpringDataSource(String name, DataSource bean) {
        this.name = name;
        probe = new JdbcProbe(bean);
        resource = requireNonNull(probe.getDataSource());
    }

    /** The beans of these names, or else the application's only or primary data source. */
    static List<SpringDataSource> find(ConfigurableListableBeanFactory beans, @Nullable List<String> names) {
        List<String> known = List.of(beans.getBeanNamesForType(DataSource.class));
        if (names == null || names.isEmpty()) {
            try {
                var primary = beans.resolveNamedBean(DataSource.class);
                return List.of(new SpringDataSource(primary.getBeanName(), primary.getBeanInstance()));
            } catch (NoUniqueBeanDefinitionException e) {
                throw new ConfigException(
                        PROPERTY,
                        "none of the data sources " + known + " is @Primary, so name those that have an outbox");
            }
        }
        for (String name : names) {
            if (!beans.containsBean(name) || !beans.isTypeMatch(name, DataSource.class)) {
                throw new ConfigException(PROPERTY, "there is no data source " + name + "; there are " + known);
            }
        }
        return names.stream()
                .distinct()
                .map(name -> new SpringDataSource(name, beans.getBean(name, DataSource.class)))
                .toList();
    }

    String name() {
        return name;
    }

    /** The pool behind Spring's proxies. Work on it never joins the transaction of the thread that it runs on. */
    DataSource pool() {
        return poolOf(resource);
    }

    static DataSource poolOf(DataSource source) {
        DataSource pool = source;
        while (pool instanceof TransactionAwareDataSourceProxy || pool instanceof LazyConnectionDataSourceProxy) {
            pool = requireNonNull(((DelegatingDataSource) pool).getTargetDataSource());
        }
        return pool;
    }

    /** How many connections the pool has, or Spring Boot's default where that cannot be seen. */
    int poolSize() {
        HikariDataSource hikari = DataSourceUnwrapper.unwrap(pool(), HikariConfigMXBean.class, HikariDataSource.class);
        return hikari == null || hikari.getMaximumPoolSize() < 1 ? USUAL_POOL_SIZE : hikari.getMaximumPoolSize();
    }

    /** Whether a transaction manager with that data source runs its transactions on this one. */
    boolean isSameAs(DataSource ofManager) {
        return resource.equals(ofManager);
    }

    /** The holder of this thread's connection, if that connection is in a Spring transaction. */
    @Nullable
    ConnectionHolder inTransaction() {
        // A connection that a template borrowed during another data source's transaction is bound too, and nobody
        // commits it. Such a connection is marked as synchronized, which the JPA manager's own is not.
        return TransactionSynchronizationManager.getResource(resource) instanceof ConnectionHolder holder
                        && (!holder.isSynchronizedWithTransaction() || probe.seesTransaction())
                ? holder
                : null;
    }

    /** Spring tells only a transaction manager whether a bound connection is in a transaction, so this poses as one. */
    @SuppressWarnings("serial") // it is never serialized
    private static final class JdbcProbe extends DataSourceTransactionManager {
        JdbcProbe(DataSource source) {
            super(source);
        }

        boolean seesTransaction() {
            return isExistingTransaction(doGetTransaction());
        }
    }
}
