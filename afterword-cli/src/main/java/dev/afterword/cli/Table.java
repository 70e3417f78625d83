package dev.afterword.cli;

import dev.afterword.support.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rows in aligned columns. A column of numbers is set to the right. */
final class Table {
    private final List<List<String>> rows = new ArrayList<>();
    private final Set<Integer> numeric = new HashSet<>();

    Table(String... headings) {
        if (headings.length > 0) {
            rows.add(List.of(headings));
        }
    }

    Table row(@Nullable Object... cells) {
        var row = new ArrayList<String>();
        for (Object cell : cells) {
            if (cell instanceof Number || cell instanceof Duration) {
                numeric.add(row.size());
            }
            row.add(Terminal.safe(text(cell)));
        }
        rows.add(row);
        return this;
    }

    void print(Terminal terminal) {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> width(row.get(column)))
                        .max()
                        .orElse(0))
                .toArray();
        for (List<String> row : rows) {
            var line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths[column] - width(cell));
                line.append(numeric.contains(column) ? padding + cell : cell + padding)
                        .append("  ");
            }
            terminal.line(line.toString().stripTrailing());
        }
    }

    private static String text(@Nullable Object cell) {
        if (cell instanceof Long count) {
            return Terminal.number(count);
        }
        if (cell instanceof Duration duration) {
            return Durations.format(duration);
        }
        return cell instanceof Instant at ? Terminal.time(at) : Objects.toString(cell, "-");
    }

    private static int width(String text) {
        return text.codePointCount(0, text.length());
    }
}
