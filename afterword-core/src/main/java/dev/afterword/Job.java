package dev.afterword;

import static java.util.Objects.requireNonNull;

import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A job: check the payload, load the current row, guard, act. One definition serves a relay's route and a BullMQ
 * worker. Immutable and thread-safe.
 *
 * <pre>{@code
 * Job<OrderPaid> job = Job.of(receipts)
 *         .load(paid -> Job.orGone(orders.find(paid.orderId()), "The order is gone"))
 *         .act("Sent the receipt", order -> mailer.sendReceipt(order));
 * }</pre>
 *
 * <p>A payload that fails its schema, or a row that is gone, is a dead letter on the first attempt, as is any {@link
 * RejectedException}. Every other throw retries.
 */
public final class Job<P> {
    private static final Logger LOG = LoggerFactory.getLogger(Job.class);

    private final Schema<P> schema;
    private final Step<Run<P>, Finish> steps;

    private Job(Schema<P> schema, Step<Run<P>, Finish> steps) {
        this.schema = schema;
        this.steps = steps;
    }

    /**
     * Begins a job whose schema is the queue's payload type. A record's components are required, but for those that
     * are {@code Optional} or {@code @Nullable}. Jakarta Validation's constraints apply if it is on the class path.
     */
    public static <P> Schema<P> of(OutboxQueue<P> queue) {
        return new Schema<>(requireNonNull(queue, "The queue is null"), "Malformed payload");
    }

    /** For {@link Schema#load}: the row, or else a dead letter with this reason. */
    public static <R> R orGone(Optional<R> row, String reason) {
        return row.orElseThrow(() -> new RejectedException(reason));
    }

    public OutboxQueue<P> queue() {
        return schema.queue;
    }

    /** This job as the handler of a raw queue. It takes bytes, since a decoded payload no longer shows what it lacked. */
    public Handler<byte[]> handler(JsonCodec json) {
        Runner runner = runner(json);
        return message -> runner.run(message.id().toString(), message.attempt(), message.payload());
    }

    /** This job for a worker of any kind. */
    public Runner runner(JsonCodec json) {
        var reader = new PayloadReader<>(schema.queue.type(), json, schema.malformed);
        return (id, attempt, payload) -> {
            Finish finish = steps.apply(new Run<>(id, attempt, reader.read(payload)));
            if (LOG.isInfoEnabled()) {
                LOG.info("{} (job {} of {}){}", finish.message, Texts.quote(id), schema.queue.name(), finish.shown());
            }
            return finish.result;
        };
    }

    /** Runs one attempt at a job, and returns its result. */
    @FunctionalInterface
    public interface Runner {
        @Nullable
        Object run(String id, int attempt, byte[] payload) throws Exception;
    }

    /**
     * One attempt at a job.
     *
     * @param id the same on every attempt; the message id, unless another producer added the job to BullMQ
     * @param attempt 1 for the first
     */
    public record Run<P>(String id, int attempt, P payload) {
        /** Leaves out the payload, which may be private. */
        @Override
        public String toString() {
            return "attempt " + attempt + " at job " + id;
        }
    }

    /** A function that may throw. */
    @FunctionalInterface
    public interface Step<A, B extends @Nullable Object> {
        B apply(A input) throws Exception;
    }

    /** Throws to stop a job before it acts. */
    @FunctionalInterface
    public interface Guard<R> {
        void check(R row) throws Exception;
    }

    /** The work, for when it needs the job's id or payload beside the row. */
    @FunctionalInterface
    public interface Action<P, R> {
        @Nullable
        Object act(R row, Run<P> run) throws Exception;
    }

    /** A job that knows its payload so far. */
    public static final class Schema<P> {
        private final OutboxQueue<P> queue;
        private final String malformed;

        private Schema(OutboxQueue<P> queue, String malformed) {
            this.queue = queue;
            this.malformed = malformed;
        }

        /** How the dead letter of a malformed payload begins; what was wrong follows. */
        public Schema<P> malformed(String message) {
            return new Schema<>(queue, requireNonNull(message, "The message is null"));
        }

        /** Fetches the current row, on every attempt. Null means that it is gone; see also {@link Job#orGone}. */
        public <R> Loaded<P, R> load(Step<? super P, @Nullable R> loader) {
            requireNonNull(loader, "The loader is null");
            Step<P, R> present =
                    payload -> orGone(Optional.ofNullable(loader.apply(payload)), "The job's row no longer exists");
            return new Loaded<>(this, present, row -> Optional.empty());
        }
    }

    /** A job that knows its row so far. Guards run in the order in which they were added. */
    public static final class Loaded<P, R> {
        private final Schema<P> schema;
        private final Step<P, R> loader;
        private final Step<R, Optional<String>> reasonToSkip;

        private Loaded(Schema<P> schema, Step<P, R> loader, Step<R, Optional<String>> reasonToSkip) {
            this.schema = schema;
            this.loader = loader;
            this.reasonToSkip = reasonToSkip;
        }

        /** A check of the row. What it throws retries, unless that is a {@link RejectedException}. */
        public Loaded<P, R> guard(Guard<? super R> guard) {
            requireNonNull(guard, "The guard is null");
            return then(row -> {
                guard.check(row);
                return Optional.empty();
            });
        }

        /** Completes the job without acting, and logs the reason, if the row needs nothing done. */
        public Loaded<P, R> skipIf(Predicate<? super R> condition, String reason) {
            requireNonNull(condition, "The condition is null");
            Optional<String> skip = Optional.of(requireNonNull(reason, "The reason is null"));
            return then(row -> condition.test(row) ? skip : Optional.empty());
        }

        /** The work. Its result is logged after the message, and BullMQ stores it as the job's return value. */
        public Job<P> act(String message, Step<? super R, ? extends @Nullable Object> action) {
            requireNonNull(action, "The action is null");
            return act(message, (row, run) -> action.apply(row));
        }

        /** As {@link #act(String, Step)}, for work that needs the job's id or payload too. */
        public Job<P> act(String message, Action<P, ? super R> action) {
            requireNonNull(message, "The message is null");
            requireNonNull(action, "The action is null");
            return new Job<>(schema, run -> {
                R row = loader.apply(run.payload());
                Optional<String> skip = reasonToSkip.apply(row);
                return skip.isPresent() ? new Finish(skip.get(), null) : new Finish(message, action.act(row, run));
            });
        }

        private Loaded<P, R> then(Step<R, Optional<String>> next) {
            return new Loaded<>(schema, loader, row -> {
                Optional<String> skip = reasonToSkip.apply(row);
                return skip.isPresent() ? skip : next.apply(row);
            });
        }
    }

    private record Finish(String message, @Nullable Object result) {
        // The work is done, so a result that cannot be shown, such as a detached entity, must not make it run again.
        String shown() {
            try {
                return result == null ? "" : Texts.clean(": " + result, Limits.ERROR_CHARACTERS);
            } catch (RuntimeException | StackOverflowError e) {
                return ": a result whose toString threw " + e.getClass().getName();
            }
        }
    }
}
