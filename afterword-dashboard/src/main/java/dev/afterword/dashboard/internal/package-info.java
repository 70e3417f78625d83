/** The pages behind the dashboard. Not API. */
@NullMarked
package dev.afterword.dashboard.internal;

import org.jspecify.annotations.NullMarked;
