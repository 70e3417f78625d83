package dev.afterword.spring;

import org.jspecify.annotations.Nullable;

/**
 * The settings that only the starter has.
 *
 * @param migrate whether to install or upgrade the schema at the start; on by default, unless a table of your own is set
 */
record StarterSettings(@Nullable Boolean migrate, @Nullable Switch relay) {
    static final StarterSettings EMPTY = new StarterSettings(null, null);

    /**
     * The relay of this application.
     *
     * @param enabled false makes the application a producer only; on by default
     */
    record Switch(@Nullable Boolean enabled) {}
}
