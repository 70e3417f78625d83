package dev.afterword.bench.contenders;

import dev.afterword.Draft;
import dev.afterword.Handler;
import dev.afterword.Outbox;
import dev.afterword.OutboxQueue;
import dev.afterword.Relay;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Parallel;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Afterword through its public API, with its default settings. It keeps its history. */
public class Afterword implements Contender.Bulk {
    public static final OutboxQueue<byte[]> QUEUE = OutboxQueue.raw("bench");

    private static final int PRELOAD_BYTES = 1 << 20;

    private final Outbox outbox;
    private IntFunction<Draft> drafts = Afterword::plain;
    private Routing routing = (relay, arrivals) -> relay.route(QUEUE, recording(arrivals));

    /** Gives a relay its routes. */
    @FunctionalInterface
    public interface Routing {
        void apply(Relay.Builder relay, Arrivals arrivals);
    }

    public Afterword(Run run) {
        this(Outbox.on(run.pool()));
    }

    public Afterword(Outbox outbox) {
        this.outbox = outbox;
    }

    public static Draft plain(int number) {
        return QUEUE.message(Payloads.bytes(number));
    }

    public static Handler<byte[]> recording(Arrivals arrivals) {
        return message -> arrivals.record(message.payload());
    }

    /** Stages these in place of plain messages. */
    public Afterword drafting(IntFunction<Draft> value) {
        drafts = value;
        return this;
    }

    /** Gives each message its number modulo this as a key. */
    public Afterword withKeys(int keys) {
        return drafting(number -> plain(number).withKey("key-" + number % keys));
    }

    /** Delivers like this in place of the empty handler. */
    public Afterword routing(Routing value) {
        routing = value;
        return this;
    }

    public Outbox outbox() {
        return outbox;
    }

    @Override
    public void install() {
        outbox.migrate();
    }

    @Override
    public void stage(Connection tx, int number) throws SQLException {
        outbox.stage(tx, drafts.apply(number));
    }

    @Override
    public void stageAll(Connection tx, int from, int to) throws SQLException {
        outbox.stageAll(tx, IntStream.range(from, to).mapToObj(drafts).toList());
    }

    @Override
    public void prune() {
        outbox.admin().prune(Duration.ZERO, null);
    }

    @Override
    public String stored() {
        return "select from afterword.messages";
    }

    @Override
    public void preload(int from, int to) throws Exception {
        Draft first = drafts.apply(from);
        int batch = Math.max(1, PRELOAD_BYTES / ((byte[]) first.payload()).length);
        // Only one writer gives keyed messages an order to check.
        int writers = first.key() == null ? Runtime.getRuntime().availableProcessors() : 1;
        var next = new AtomicInteger(from);
        Parallel.start(writers, thread -> {
                    for (int at = next.getAndAdd(batch); at < to; at = next.getAndAdd(batch)) {
                        int start = at;
                        outbox.inTransaction(tx -> stageAll(tx, start, Math.min(to, start + batch)));
                    }
                })
                .join();
    }

    @Override
    public Session consume(Arrivals arrivals) {
        Relay.Builder builder = outbox.relay();
        routing.apply(builder, arrivals);
        return session(builder.start());
    }

    static Session session(Relay relay) {
        return new Session() {
            /** Closing returns once every outcome is committed. */
            @Override
            public void awaitRecorded() {
                relay.close();
            }

            @Override
            public void stop() {
                relay.close();
            }
        };
    }
}
