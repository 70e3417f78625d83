package dev.afterword.chaos;

import java.util.UUID;

/** An event on its way to the consumer. */
record Arrival(UUID id, Event event) {}
