/** A seeded run of writers, relays and a consumer under faults, checked against a ledger. */
@NullMarked
package dev.afterword.chaos;

import org.jspecify.annotations.NullMarked;
