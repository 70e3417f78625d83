package dev.afterword.chaos;

import java.util.UUID;

/** An event on its way to the consumer, and the queue that delivers it. */
record Arrival(UUID id, String queue, Event event) {}
