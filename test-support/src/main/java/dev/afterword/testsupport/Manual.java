package dev.afterword.testsupport;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the pages of the manual, so that tests can run the code that they show. */
public final class Manual {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w*)\\R(.*?)^```");
    private static final Pattern PROGRAM = Pattern.compile("(?ms)^public class (\\w+).* void main\\(");

    private Manual() {}

    /** The page at this path from the root of the checkout. */
    public static Page page(String path) {
        return new Page(Tools.checkout().resolve(path));
    }

    /** The README, the changelog, and every page under {@code docs}. */
    public static List<Page> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Tools.checkout().resolve("docs"))) {
            return Stream.concat(
                            Stream.of(page("README.md"), page("CHANGELOG.md")),
                            docs.filter(file -> file.toString().endsWith(".md"))
                                    .sorted()
                                    .map(Page::new))
                    .toList();
        }
    }

    /** One Markdown file. */
    public record Page(Path file) {
        /** Its code blocks in these languages, in order. */
        public List<Block> blocks(String... languages) {
            return BLOCK.matcher(text())
                    .results()
                    .map(block -> new Block(block.group(1), block.group(2)))
                    .filter(block -> List.of(languages).contains(block.language()))
                    .toList();
        }

        /** Its text without the code blocks. */
        public String prose() {
            return BLOCK.matcher(text()).replaceAll("");
        }

        private String text() {
            try {
                return Files.readString(file);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        @Override
        public String toString() {
            return Tools.checkout().relativize(file).toString();
        }
    }

    /** One fenced code block. */
    public record Block(String language, String text) {
        /** Whether it is a whole Java program, and not a fragment. */
        public boolean isProgram() {
            return PROGRAM.matcher(text).find();
        }

        public String programName() {
            Matcher program = PROGRAM.matcher(text);
            if (!program.find()) {
                throw new IllegalStateException("This is no whole program:\n" + text);
            }
            return program.group(1);
        }
    }
}
