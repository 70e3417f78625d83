package dev.afterword.spring;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings that only the starter has.
 *
 * @param migrate whether to install or upgrade the schema at the start; on by default, unless a table of your own is set
 * @param dataSources the names of the data source beans that have an outbox; by default the only or the primary one
 */
record StarterSettings(
        @Nullable Boolean migrate,
        @Nullable Switch relay,
        @Nullable List<String> dataSources) {
    static final StarterSettings EMPTY = new StarterSettings(null, null, null);

    /**
     * The relay of this application.
     *
     * @param enabled false makes the application a producer only; on by default
     */
    record Switch(@Nullable Boolean enabled) {}
}
