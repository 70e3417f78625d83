package dev.afterword.testsupport;

import dev.afterword.localpostgres.LocalPostgres;
import java.io.IOException;
import java.io.UncheckedIOException;

/** How tests reach their database. The system property {@code afterword.deployment} picks one for a whole run. */
enum Deployment {
    /** Straight, as the superuser. */
    DIRECT,
    /** The same in the driver's simple query mode, which writes parameters into the text and leaves some untyped. */
    SIMPLE,
    /** Through PgBouncer in transaction mode, as a role whose only right is to create in its own database. */
    POOLED;

    private static final String ROLE = "unprivileged";

    static Deployment current() {
        return valueOf(System.getProperty("afterword.deployment", DIRECT.name()));
    }

    /** Sets the database up, and returns its URL. */
    String prepare(LocalPostgres server, String name, TestDatabase owner) {
        if (this != POOLED) {
            return server.url(name) + (this == SIMPLE ? "&preferQueryMode=simple" : "");
        }
        TestDatabase.execute(server.dataSource(name), """
                do $$ begin create role %1$s login; exception when duplicate_object then null; end $$;
                grant create on database %2$s to %1$s;
                grant create on schema public to %1$s
                """.formatted(ROLE, name));
        try {
            return owner.closing(new PgBouncer(server.port(), ROLE)).url(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
