package dev.afterword.bench.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** The same work on several threads. The first failure fails {@link #join}. */
public final class Parallel {
    private final List<Future<Boolean>> results;

    @FunctionalInterface
    public interface Work {
        void run(int thread) throws Exception;
    }

    private Parallel(List<Future<Boolean>> results) {
        this.results = results;
    }

    public static Parallel start(int threads, Work work) {
        ExecutorService executor = Executors.newFixedThreadPool(threads);
        var results = new ArrayList<Future<Boolean>>();
        IntStream.range(0, threads)
                .forEach(thread -> results.add(executor.submit(() -> {
                    work.run(thread);
                    return true;
                })));
        executor.shutdown();
        return new Parallel(results);
    }

    public void join() throws Exception {
        for (Future<Boolean> result : results) {
            result.get();
        }
    }
}
