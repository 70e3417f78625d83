package dev.afterword.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.testsupport.Manual;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual's links lead somewhere, and the settings and options that it shows exist. */
class ManualTest extends WithCli {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]+))?\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.+)$");
    private static final Pattern COMMAND =
            Pattern.compile("(?m)(?:^|`|\\$ |\\| |bin/)afterword ((?:capture |endpoint |inbox )?[a-z]+)([^`#|\\n]*)");
    private static final Pattern OPTION = Pattern.compile("--[a-z-]+");

    @Test
    void everyLinkAndAnchorResolves() throws IOException {
        assertThat(Manual.pages())
                .allSatisfy(page -> assertThat(LINK.matcher(page.prose()).results())
                        .as("the links of %s", page)
                        .allSatisfy(link -> {
                            Path target = link.group(1).isEmpty()
                                    ? page.file()
                                    : page.file().resolveSibling(link.group(1));
                            assertThat(target).exists();
                            if (link.group(2) != null) {
                                assertThat(anchors(new Manual.Page(target))).contains(link.group(2));
                            }
                        }));
    }

    @Test
    void theIndexListsEveryPage() throws IOException {
        Manual.Page index = Manual.page("docs/README.md");

        assertThat(Manual.pages())
                .map(page -> page.file().getFileName().toString())
                .filteredOn(name -> !name.equals("README.md"))
                .allSatisfy(name -> assertThat(index.prose()).contains(name + ")"));
    }

    @Test
    void theRelayAcceptsEveryYamlExample() throws IOException {
        // Those under "afterword:" are Spring's, which has settings and placeholders of its own.
        List<String> examples = Manual.pages().stream()
                .flatMap(page -> page.blocks("yaml").stream())
                .map(Manual.Block::text)
                .filter(yaml -> !yaml.contains("afterword:\n"))
                .toList();

        assertThat(examples).hasSizeGreaterThan(10).allSatisfy(yaml -> {
            // A file must give the relay something to do, which a page on one setting leaves out.
            String queues = yaml.contains("queues:") ? "" : "queues: {q: {webhook: {url: 'http://127.0.0.1/'}}}\n";
            Path file = Files.writeString(folder.resolve("relay.yaml"), queues + yaml);
            cli("relay", "--check", "--config", file.toString()).ok();
        });
    }

    @Test
    void everyCommandThatIsShownHasItsOptions() throws IOException {
        var shown = new StringBuilder();
        for (Manual.Page page : Manual.pages()) {
            shown.append(page.prose());
            page.blocks("sh", "console").forEach(block -> shown.append(block.text()));
        }

        assertThat(COMMAND.matcher(shown).results()).hasSizeGreaterThan(50).allSatisfy(command -> {
            String help = cli((command.group(1) + " --help").split(" ")).ok().out();
            assertThat(help).as(command.group()).contains("afterword " + command.group(1));
            OPTION.matcher(command.group(2))
                    .results()
                    .forEach(option -> assertThat(help).as(command.group()).contains(option.group()));
        });
    }

    /** The anchors that GitHub gives the page's headings. */
    private static Stream<String> anchors(Manual.Page page) {
        return HEADING.matcher(page.prose())
                .results()
                .map(heading -> heading.group(1)
                        .toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\p{N} _-]", "")
                        .replace(' ', '-'));
    }
}
