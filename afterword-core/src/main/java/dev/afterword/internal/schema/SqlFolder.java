package dev.afterword.internal.schema;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;

/** The SQL files of one resource folder, in the order that its {@code order.txt} gives. */
record SqlFolder(List<String> files) {
    private static final Pattern DEFINITION = Pattern.compile(
            "^create (or replace )?(?:constraint )?(function|view|type|trigger) (?:afterword\\.)?(\\w+)",
            Pattern.MULTILINE);

    static SqlFolder load(String folder) {
        return new SqlFolder(lines(folder + "/order.txt").stream()
                .map(file -> read(folder + "/" + file))
                .toList());
    }

    /** Every object that the files define, such as {@code function stage}. */
    List<String> objects() {
        return definitions(false);
    }

    /** The objects that are defined with {@code create or replace}. An upgrade never drops them. */
    List<String> keptObjects() {
        return definitions(true);
    }

    /** A text that changes whenever a file does. */
    String digest() {
        return UUID.nameUUIDFromBytes(String.join("", files).getBytes(UTF_8)).toString();
    }

    private List<String> definitions(boolean onlyKept) {
        return files.stream()
                .flatMap(file -> DEFINITION.matcher(file).results())
                .filter(match -> !onlyKept || match.group(1) != null)
                .map(match -> match.group(2) + " " + match.group(3))
                .distinct()
                .toList();
    }

    /** The lines of a resource, without blank lines and comments. */
    static List<String> lines(String resource) {
        return read(resource)
                .lines()
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
    }

    static String read(String resource) {
        try (var file = requireNonNull(SqlFolder.class.getResourceAsStream(resource), resource)) {
            return new String(file.readAllBytes(), UTF_8).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
