/** A transactional outbox for PostgreSQL. */
module dev.afterword {
    requires static transitive org.jspecify;
    requires static jakarta.validation;
    requires transitive java.sql;
    requires transitive tools.jackson.databind;
    requires transitive com.fasterxml.jackson.databind;
    requires com.fasterxml.jackson.datatype.jdk8;
    requires com.fasterxml.jackson.datatype.jsr310;
    requires com.cronutils;
    requires com.fasterxml.uuid;
    requires java.management;
    requires org.postgresql.jdbc;
    requires org.slf4j;

    exports dev.afterword;
    exports dev.afterword.admin;
    exports dev.afterword.config;
    exports dev.afterword.destination;
    exports dev.afterword.support;

    opens dev.afterword.internal.store to
            com.fasterxml.jackson.databind;
}
