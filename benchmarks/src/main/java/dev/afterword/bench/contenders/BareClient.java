package dev.afterword.bench.contenders;

import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Payloads;
import java.util.UUID;

/** A destination's own client with no database behind it, which is the limit for a relay that uses that client. */
public final class BareClient implements Contender {
    private final Sending client;
    private int from;
    private int to;

    /** Sends a message, perhaps after waiting for room, and sees to it that its arrival is recorded. */
    @FunctionalInterface
    public interface Sending {
        void send(byte[] payload, String id, Arrivals arrivals) throws Exception;
    }

    public BareClient(Sending client) {
        this.client = client;
    }

    @Override
    public void install() {}

    @Override
    public void preload(int first, int end) {
        from = first;
        to = end;
    }

    @Override
    public Session consume(Arrivals arrivals) throws Exception {
        for (int number = from; number < to; number++) {
            client.send(Payloads.bytes(number), new UUID(0, number).toString(), arrivals);
        }
        return () -> {};
    }
}
