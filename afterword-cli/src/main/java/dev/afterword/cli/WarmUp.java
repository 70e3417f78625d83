package dev.afterword.cli;

import dev.afterword.Outbox;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the classes of a short command, for bin/afterword to keep in a class-data archive. It connects to nothing. */
final class WarmUp {
    private static final Logger LOG = LoggerFactory.getLogger(WarmUp.class);
    private static final Pattern NEEDED = Pattern.compile(
            "(dev/afterword/(admin/|cli/|internal/\\w+/)?[^/]*|org/postgresql/.*|com/zaxxer/hikari/.*)\\.class");

    private WarmUp() {}

    public static void main(String[] arguments) throws IOException {
        var nowhere = OutputStream.nullOutputStream();
        Main.run(new Terminal(InputStream.nullInputStream(), nowhere, nowhere, false), Map.of(), "migrate", "--print");
        try (var pool = Connections.forCommand(DatabaseUrl.parse("postgres://localhost/none", Map.of()));
                var jar = new JarFile(System.getProperty("java.class.path"))) {
            Outbox.on(pool).admin();
            jar.stream()
                    .map(JarEntry::getName)
                    .filter(NEEDED.asMatchPredicate())
                    .forEach(WarmUp::load);
        }
    }

    private static void load(String entry) {
        try {
            Class.forName(entry.replace('/', '.').replaceFirst("\\.class$", ""), false, WarmUp.class.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            LOG.debug("{} needs an optional library", entry, e);
        }
    }
}
