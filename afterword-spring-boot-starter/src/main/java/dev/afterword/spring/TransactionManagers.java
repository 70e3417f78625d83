package dev.afterword.spring;

import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanWrapperImpl;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.beans.factory.annotation.BeanFactoryAnnotationUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.TransactionManagementConfigurer;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.StringUtils;

/** Matches transaction managers with data sources, so that the inbox shares the transaction of the effect that it guards. */
record TransactionManagers(ConfigurableListableBeanFactory beans, Outboxes outboxes) {

    /** The manager for a new transaction on this data source: the application's default if it fits, or else the only one. */
    PlatformTransactionManager on(SpringDataSource source) {
        PlatformTransactionManager usual = usual();
        if (usual != null && fits(usual, source)) {
            return usual;
        }
        List<PlatformTransactionManager> fitting = beans.getBeanProvider(PlatformTransactionManager.class).stream()
                .filter(manager ->
                        dataSourceOf(manager).filter(source::isSameAs).isPresent())
                .toList();
        if (fitting.size() != 1) {
            throw new IllegalStateException("The inbox needs one transaction manager on the data source "
                    + source.name() + ", or a @Primary one, but there are " + fitting.size());
        }
        return fitting.get(0);
    }

    /** The manager that Spring uses for a {@code @Transactional} method of this class, by Spring's own rules. */
    PlatformTransactionManager of(TransactionAttribute attribute, Class<?> target) {
        if (StringUtils.hasText(attribute.getQualifier())) {
            return qualified(attribute.getQualifier());
        }
        String ofClass = BeanFactoryAnnotationUtils.getQualifierValue(target);
        try {
            return StringUtils.hasText(ofClass) ? qualified(ofClass) : unqualified();
        } catch (NoSuchBeanDefinitionException namesNoManager) {
            return unqualified();
        }
    }

    boolean hasInbox(PlatformTransactionManager manager) {
        return outboxes.sources().stream().anyMatch(source -> fits(manager, source));
    }

    private PlatformTransactionManager qualified(String qualifier) {
        String resolved = String.valueOf(beans.resolveEmbeddedValue(qualifier));
        return BeanFactoryAnnotationUtils.qualifiedBeanOfType(beans, PlatformTransactionManager.class, resolved);
    }

    private PlatformTransactionManager unqualified() {
        PlatformTransactionManager usual = usual();
        return usual != null ? usual : beans.getBean(PlatformTransactionManager.class);
    }

    private @Nullable PlatformTransactionManager usual() {
        var configurer =
                beans.getBeanProvider(TransactionManagementConfigurer.class).getIfUnique();
        return configurer != null
                        && configurer.annotationDrivenTransactionManager() instanceof PlatformTransactionManager chosen
                ? chosen
                : beans.getBeanProvider(PlatformTransactionManager.class).getIfUnique();
    }

    // A default manager that hides its data source, such as a wrapper, is trusted here and checked when it is used.
    private boolean fits(PlatformTransactionManager manager, SpringDataSource source) {
        return dataSourceOf(manager).map(source::isSameAs).orElseGet(() -> manager.equals(usual()));
    }

    // The managers for JDBC, JPA and Hibernate all have this property, but share no interface for it.
    private static Optional<DataSource> dataSourceOf(PlatformTransactionManager manager) {
        var bean = new BeanWrapperImpl(manager);
        return bean.isReadableProperty("dataSource") && bean.getPropertyValue("dataSource") instanceof DataSource source
                ? Optional.of(source)
                : Optional.empty();
    }
}
