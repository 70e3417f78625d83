package dev.afterword;

import java.util.List;
import java.util.Map;

/**
 * What {@link Outbox#inspect} proposes for a table that it has not seen before.
 *
 * @param settings as they stand in the relay's YAML, in order; a value is a text or another such map
 * @param unsent how many rows a relay with these settings would send now
 * @param notes what was concluded, and what to check or do first
 */
public record Inspection(Map<String, Object> settings, long unsent, List<String> notes) {}
