/** The dashboard, health and metrics endpoints, and alerts. */
@NullMarked
package dev.afterword.dashboard;

import org.jspecify.annotations.NullMarked;
