package dev.afterword.internal.schema;

import static java.util.Map.entry;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.afterword.internal.db.Database;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What this code expects of one part of the schema, the outbox or the inbox, and the SQL that installs it.
 *
 * <p>Tables change by numbered migrations, in the resource folders {@code <name>/1}, {@code <name>/2} and so on.
 * Functions, views, types and triggers have one current source, in {@code <name>/functions}.
 *
 * @param tablesUsableFrom for each migration, the oldest version of the tables whose code can still work after it
 * @param revision the number of the functions, which every release that changes any SQL raises
 * @param functionsUsableFrom the oldest revision whose code can work with these functions
 */
record Part(String name, List<Integer> tablesUsableFrom, int revision, int functionsUsableFrom) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\{(\\w+)}");

    int latest() {
        return tablesUsableFrom.size();
    }

    SqlFolder functions() {
        return SqlFolder.load(name + "/functions");
    }

    /** One statement that applies the migrations after {@code from}, and installs the functions. */
    String script(String schema, int from, Duration timeout) {
        var steps = new StringBuilder();
        for (int version = from + 1; version <= latest(); version++) {
            for (String file : SqlFolder.load(name + "/" + version).files()) {
                steps.append(step(version + "", file));
            }
        }
        SqlFolder functions = functions();
        functions.files().forEach(file -> steps.append(step("null::integer", file)));
        Map<String, Object> values = Map.ofEntries(
                entry("part", name),
                entry("schema", schema),
                entry("from", from),
                entry("latest", latest()),
                entry("revision", revision),
                entry("tables_usable_from", array(tablesUsableFrom)),
                entry("functions_usable_from", functionsUsableFrom),
                entry("digest", functions.digest()),
                entry("first_objects", array(SqlFolder.lines(name + "/1/objects.txt"))),
                entry("objects", array(functions.objects())),
                entry("kept_objects", array(functions.keptObjects())),
                entry("timeout", timeout.toSeconds() + " seconds"),
                entry("steps", Database.inSchema(schema, steps.toString())));
        return PLACEHOLDER
                .matcher(Database.inSchema(schema, SqlFolder.read("install.sql")))
                .replaceAll(match -> Matcher.quoteReplacement(
                        requireNonNull(values.get(match.group(1))).toString()));
    }

    private static String step(String version, String file) {
        return "(" + version + ", $file$\n" + file + "$file$),\n";
    }

    private static String array(List<?> elements) {
        return elements.stream().map(Object::toString).collect(joining(", ", "{", "}"));
    }
}
