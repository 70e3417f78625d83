package dev.afterword.bullmq;

import static java.util.Objects.requireNonNull;

import dev.afterword.AfterwordException;
import dev.afterword.Job;
import dev.afterword.JsonCodec;
import dev.afterword.OutboxQueue;
import dev.afterword.support.Limits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * BullMQ workers for some queues, from {@link BullMq#workers}. They share those queues with any number of others, in
 * Java or Node, and keep the JVM alive until they are closed. Thread-safe.
 */
public final class Workers implements AutoCloseable {
    private final List<QueueWorker> workers;

    private Workers(List<QueueWorker> workers) {
        this.workers = workers;
    }

    /** Claims no more jobs until {@link #resume}; those that run go on. Other processes are not affected. */
    public void pause() {
        workers.forEach(worker -> worker.pause(true));
    }

    public void resume() {
        workers.forEach(worker -> worker.pause(false));
    }

    /** For each queue whose worker cannot use Redis now, the error. It keeps trying. */
    public Map<String, String> problems() {
        var problems = new TreeMap<String, String>();
        workers.forEach(worker -> problems.computeIfAbsent(worker.queue(), queue -> worker.problem()));
        return problems;
    }

    /** Gives running jobs the shutdown grace, then interrupts them and hands them back with no attempt spent. */
    @Override
    public void close() {
        workers.forEach(QueueWorker::stop);
        try {
            for (QueueWorker worker : workers) {
                worker.awaitStop();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Settings of workers. */
    public static final class Builder {
        private static final int MOST_AT_ONCE = 10_000;
        private static final int WORTH_SPLITTING = 40;
        private static final Duration SHORTEST = Duration.ofMillis(100);

        private final Server server;
        private final Names names;
        private final Map<String, Function<JsonCodec, JobHandler<byte[]>>> handlers = new LinkedHashMap<>();
        private final Map<String, Integer> concurrencies = new HashMap<>();
        private int concurrency = 32;
        private JsonCodec json = JsonCodec.standard();
        private Duration lock = Duration.ofSeconds(30);
        private Duration stalledCheck = Duration.ofSeconds(30);
        private int maxStalls = 1;
        private Duration shutdownGrace = Duration.ofSeconds(20);

        Builder(Server server, Names names) {
            this.server = server;
            this.names = names;
        }

        /** Runs a job definition on its queue. */
        public Builder handle(Job<?> definition) {
            return add(definition.queue().name(), codec -> {
                Job.Runner runner = definition.runner(codec);
                return job -> runner.run(job.id(), job.attempt(), job.payload());
            });
        }

        /** Runs a handler on a queue. A payload that cannot be decoded fails for good on its first attempt. */
        public <T> Builder handle(OutboxQueue<T> queue, JobHandler<T> handler) {
            return add(queue.name(), queue.type(), handler);
        }

        /** Runs a handler on each queue of the map, with payloads as JSON trees. */
        public Builder handle(Map<String, JobHandler<JsonNode>> byQueue) {
            byQueue.forEach((queue, handler) -> add(queue, JsonNode.class, handler));
            return this;
        }

        /** How many jobs of each queue run at once in this process; 32 by default. */
        public Builder concurrency(int jobs) {
            Limits.checkBetween("concurrency", jobs, 1, MOST_AT_ONCE);
            concurrency = jobs;
            return this;
        }

        /** As {@link #concurrency(int)}, for one queue. */
        public Builder concurrency(String queue, int jobs) {
            Limits.checkBetween("concurrency", jobs, 1, MOST_AT_ONCE);
            concurrencies.put(queue, jobs);
            return this;
        }

        /** How payloads are read and results written; {@link JsonCodec#standard} by default. */
        public Builder json(JsonCodec codec) {
            json = requireNonNull(codec, "The JSON codec is null");
            return this;
        }

        /** How long a dead worker's jobs stay locked; 30s by default. The lock is renewed while a job runs. */
        public Builder lockDuration(Duration value) {
            lock = Limits.checkAtLeast("The lock duration", value, SHORTEST);
            return this;
        }

        /** How often to look for jobs whose worker died; 30s by default. */
        public Builder stalledInterval(Duration value) {
            stalledCheck = Limits.checkAtLeast("The stalled interval", value, SHORTEST);
            return this;
        }

        /** How often a job may lose its worker and run again; 1 by default. The next time, it fails for good. */
        public Builder maxStalledCount(int count) {
            Limits.checkBetween("The stalled count", count, 0, Integer.MAX_VALUE);
            maxStalls = count;
            return this;
        }

        /** How long {@link Workers#close} waits for running jobs; 20s by default. */
        public Builder shutdownGrace(Duration value) {
            shutdownGrace = Limits.checkAtLeast("The shutdown grace", value, Duration.ZERO);
            return this;
        }

        /**
         * Checks the server and starts the threads.
         *
         * @throws AfterwordException if Redis cannot be reached, or could drop jobs
         */
        public Workers start() {
            checkQueues();
            var processors = new LinkedHashMap<String, Processor>();
            handlers.forEach(
                    (queue, handler) -> processors.put(queue, new Processor(queue, handler.apply(json), json)));
            var timings = new WorkerTimings(lock, stalledCheck, maxStalls, shutdownGrace);
            var workers = new ArrayList<QueueWorker>();
            try (var redis = new Redis(server, "afterword")) {
                processors.keySet().forEach(queue -> redis.check(names.keys(queue)));
                processors.forEach((queue, processor) -> {
                    int atOnce = concurrencies.getOrDefault(queue, concurrency);
                    for (int share : shares(atOnce)) {
                        workers.add(new QueueWorker(server, names.keys(queue), processor, share, timings));
                    }
                });
            }
            workers.forEach(QueueWorker::start);
            return new Workers(workers);
        }

        // A high concurrency is split between two workers, so that one talks to Redis while the other's jobs run.
        private static List<Integer> shares(int atOnce) {
            return atOnce < WORTH_SPLITTING ? List.of(atOnce) : List.of(atOnce / 2, atOnce - atOnce / 2);
        }

        private void checkQueues() {
            if (handlers.isEmpty()) {
                throw new IllegalStateException("There is no handler; add one with handle");
            }
            if (names.queue() != null && handlers.size() > 1) {
                throw new IllegalStateException("The handlers of " + handlers.keySet() + " would take each other's jobs"
                        + " from the BullMQ queue " + names.queue()
                        + "; give it one, which can look at the job's name");
            }
            for (String queue : concurrencies.keySet()) {
                if (!handlers.containsKey(queue)) {
                    throw new IllegalStateException(queue + " has a concurrency, but no handler");
                }
            }
        }

        private <T> Builder add(String queue, Class<T> type, JobHandler<T> handler) {
            requireNonNull(handler, "The handler is null");
            return add(queue, codec -> job -> {
                Object payload = type == byte[].class ? job.payload() : codec.decode(job.payload(), type);
                return handler.handle(job.withPayload(type.cast(payload)));
            });
        }

        private Builder add(String queue, Function<JsonCodec, JobHandler<byte[]>> handler) {
            if (names.keys(queue).queue().contains("*")) {
                throw new IllegalArgumentException("A worker serves one queue, but " + queue + " is a pattern");
            }
            if (handlers.putIfAbsent(queue, handler) != null) {
                throw new IllegalArgumentException("There are two handlers for " + queue);
            }
            return this;
        }
    }
}
