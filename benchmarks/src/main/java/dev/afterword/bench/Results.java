package dev.afterword.bench;

import dev.afterword.bench.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** What was measured, and on what. */
record Results(Map<String, String> environment, List<Result> trials) {
    static final JsonMapper JSON =
            JsonMapper.builder().enable(SerializationFeature.INDENT_OUTPUT).build();

    /** One contender in one workload. The figures of a trial that failed count for no target. */
    record Result(
            String workload,
            String contender,
            double scale,
            double seconds,
            Map<String, Double> figures,
            @Nullable String failure) {}

    static Results read(Path file) {
        return JSON.readValue(file, Results.class);
    }

    void write(Path file) throws IOException {
        Path partial = file.toAbsolutePath().resolveSibling(file.getFileName() + ".partial");
        Files.createDirectories(partial.getParent());
        JSON.writeValue(partial, this);
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** These results with one more, in place of an earlier one of the same trial. */
    Results with(Result result) {
        var more = new ArrayList<>(trials);
        more.removeIf(old ->
                old.workload().equals(result.workload()) && old.contender().equals(result.contender()));
        more.add(result);
        return new Results(environment, more);
    }

    List<Result> of(Workload workload) {
        List<String> order = List.copyOf(workload.trials().keySet());
        return trials.stream()
                .filter(result -> result.workload().equals(workload.name()))
                .sorted(Comparator.comparing(result -> order.indexOf(result.contender())))
                .toList();
    }

    Optional<Double> figure(Workload workload, String contender, String figure) {
        return of(workload).stream()
                .filter(result -> result.contender().equals(contender) && result.failure() == null)
                .findFirst()
                .map(result -> result.figures().get(figure));
    }

    boolean anyFailed() {
        return trials.stream().anyMatch(result -> result.failure() != null);
    }
}
