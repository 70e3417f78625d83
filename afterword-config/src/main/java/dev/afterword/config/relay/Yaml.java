package dev.afterword.config.relay;

import dev.afterword.config.ConfigException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/**
 * Parses text into YAML nodes. It words the errors itself, because the parser's own quote the text, which may hold a
 * secret.
 */
final class Yaml {
    private Yaml() {}

    static Optional<Node> compose(Path file, String text) {
        // JSON may be indented with tabs, and YAML may not. In JSON a tab can be nothing but space.
        String yaml = text.stripLeading().startsWith("{") ? text.replace('\t', ' ') : text;
        LoadSettings settings = LoadSettings.builder()
                .setSchema(new CoreSchema())
                .setCodePointLimit(TextFiles.MOST_BYTES)
                .setMaxAliasesForCollections(YamlLimits.MOST_NODES)
                // With a smaller buffer, a long line is copied again for each part of it that is read.
                .setBufferSize(yaml.length() + 1)
                .build();
        try {
            YamlLimits.check(file, new Parse(settings).parseString(yaml));
            return new Compose(settings).composeString(yaml);
        } catch (MarkedYamlEngineException e) {
            throw new ConfigException(where(file, e.getProblemMark()), "not valid YAML: " + retell(e, yaml));
        } catch (YamlEngineException e) {
            throw new ConfigException(file.toString(), "not valid YAML: " + e.getMessage());
        }
    }

    static String where(Path file, Optional<Mark> mark) {
        return file
                + mark.map(at -> ":" + (at.getLine() + 1) + ":" + (at.getColumn() + 1))
                        .orElse("");
    }

    private static String retell(MarkedYamlEngineException e, String yaml) {
        String line = e.getProblemMark()
                .flatMap(at -> yaml.lines().skip(at.getLine()).findFirst())
                .orElse("");
        String problem = String.valueOf(e.getProblem());
        int nearby = e.getProblemMark().map(Mark::getLine).orElse(0) + 1;
        int noBreak = yaml.lines()
                .limit(nearby)
                .map(text -> text.contains(":\u00a0"))
                .toList()
                .indexOf(true);
        if (noBreak >= 0) {
            return "on line " + (noBreak + 1)
                    + ", a no-break space follows a colon, as after copying from a web page; type a plain space";
        }
        if (yaml.stripLeading().startsWith("```")) {
            return "the file begins with a Markdown fence; remove the lines of backticks";
        }
        if (problem.contains("alias") || String.valueOf(e.getContext()).contains("alias")) {
            return "a * begins an alias, and there is no such anchor; put a name or value that begins with * in quotes";
        }
        if (problem.contains("tag")) {
            return "a ! begins a tag; put a value that begins with ! in quotes";
        }
        if (problem.contains("TAB")) {
            return "a tab indents this line; YAML is indented with spaces";
        }
        if (problem.contains("another document")) {
            return "a second document begins here; the settings are one document";
        }
        if (problem.contains("escape") || problem.contains("hexadecimal")) {
            return "a backslash in double quotes begins an escape; use single quotes";
        }
        return Pattern.compile("[{\\[][^\"']*\\$\\{").matcher(line).find()
                ? "inside { } or [ ], put a value with ${NAME} in quotes"
                : problem;
    }
}
