package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;

import dev.afterword.bench.contenders.Afterword;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Samples;
import dev.afterword.bench.harness.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Times {@code bin/afterword} as a user starts it, with the start of its JVM. */
final class CommandLine {
    private final Run run;
    private int total;

    private CommandLine(Run run) {
        this.run = run;
    }

    static List<Workload> all() {
        return List.of(Workload.of("command-line", "The command line, with one message and a million")
                .trial(AFTERWORD, run -> new CommandLine(run).measure()));
    }

    private void measure() throws Exception {
        // The first call also builds the command.
        seconds("migrate");
        run.recordMedians(() -> Map.of("seconds to stage one", stage(1), "seconds for status", seconds("status")));
        run.record("seconds to stage a million", stage(run.count(1_000_000)));
        run.record("seconds for status after them", seconds("status"));
        var arrivals = new Arrivals();
        Contender.Session session = new Afterword(run).consume(arrivals);
        arrivals.await(total);
        session.stop();
    }

    private double stage(int messages) throws IOException, InterruptedException {
        Path file = Files.createTempFile("afterword-bench", ".jsonl");
        try {
            Files.write(
                    file,
                    IntStream.range(total, total + messages)
                            .mapToObj(Payloads::text)
                            .toList());
            total += messages;
            return seconds("stage", Afterword.QUEUE.name(), file.toString());
        } finally {
            Files.delete(file);
        }
    }

    private double seconds(String... arguments) throws IOException, InterruptedException {
        var command = new ProcessBuilder(Run.checkout().resolve("bin/afterword").toString())
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        command.command().addAll(List.of(arguments));
        command.environment().put("AFTERWORD_URL", run.url());
        long start = System.nanoTime();
        Run.expect("as the exit code", 0, command.start().waitFor());
        return Samples.secondsSince(start);
    }
}
