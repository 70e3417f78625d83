/** A transactional outbox for PostgreSQL. */
@SuppressWarnings("module") // the modules that it names are built after it
module dev.afterword {
    requires static transitive org.jspecify;
    requires static jakarta.validation;
    requires transitive java.sql;
    requires transitive tools.jackson.databind;
    requires java.management;
    requires org.postgresql.jdbc;
    requires org.slf4j;

    exports dev.afterword;
    exports dev.afterword.admin;
    exports dev.afterword.destination;
    exports dev.afterword.support;
    exports dev.afterword.internal.shared to
            dev.afterword.bullmq,
            dev.afterword.cli,
            dev.afterword.config,
            dev.afterword.dashboard,
            dev.afterword.kafka,
            dev.afterword.rabbitmq,
            dev.afterword.spring,
            dev.afterword.webhook;

    opens dev.afterword.internal.store to
            tools.jackson.databind;
}
