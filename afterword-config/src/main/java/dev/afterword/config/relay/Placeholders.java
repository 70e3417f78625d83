package dev.afterword.config.relay;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills in <code>${NAME}</code>, <code>${NAME:-default}</code> and <code>${file:PATH}</code>, once. */
final class Placeholders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\$\\{|\\$\\{([^}]*)(}?)");
    private static final Pattern VARIABLE = Pattern.compile("\\s*([A-Za-z_]\\w*)\\s*(?::-(.*))?", Pattern.DOTALL);
    private static final String FILE = "file:";

    private final Map<String, String> environment;
    private final Path config;
    private final Set<Path> filesRead = new LinkedHashSet<>();

    Placeholders(Map<String, String> environment, Path config) {
        this.environment = environment;
        this.config = config;
    }

    Set<Path> filesRead() {
        return Set.copyOf(filesRead);
    }

    /** A relative path starts at the folder of the settings. */
    Path beside(String path) {
        return config.resolveSibling(path);
    }

    String fill(String text) {
        return PLACEHOLDER.matcher(text).replaceAll(found -> {
            if (found.group(1) == null) {
                return Matcher.quoteReplacement("${");
            }
            if (found.group(2).isEmpty()) {
                throw malformed();
            }
            String inner = found.group(1);
            return Matcher.quoteReplacement(
                    inner.startsWith(FILE) ? file(inner.substring(FILE.length()).strip()) : variable(inner));
        });
    }

    private String variable(String inner) {
        Matcher variable = VARIABLE.matcher(inner);
        if (!variable.matches()) {
            throw malformed();
        }
        String value = environment.getOrDefault(variable.group(1), "");
        if (!value.isBlank()) {
            return value.strip();
        }
        if (variable.group(2) == null) {
            throw new Unavailable("the environment variable " + variable.group(1) + " is "
                    + (environment.containsKey(variable.group(1)) ? "empty" : "not set"));
        }
        return variable.group(2);
    }

    private String file(String name) {
        Path file = beside(name);
        filesRead.add(file);
        try {
            return ConfigFile.readSecret(file).reveal();
        } catch (IllegalArgumentException e) {
            throw new Unavailable(String.valueOf(e.getMessage()));
        }
    }

    private static IllegalArgumentException malformed() {
        return new IllegalArgumentException(
                "write ${NAME}, ${NAME:-default} or ${file:PATH}; for a literal ${, write $${");
    }

    /** The placeholder is well formed, but this process does not have its variable or file. */
    static final class Unavailable extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        Unavailable(String why) {
            super(why);
        }
    }
}
