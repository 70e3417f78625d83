package dev.afterword.destinations;

import dev.afterword.bullmq.BullMq;
import dev.afterword.test.DestinationContract.Arrival;
import dev.afterword.testsupport.TestRedis;
import java.io.IOException;
import java.util.List;
import java.util.UUID;

/** A BullMQ queue with no worker, in a Redis of its own. */
final class BullMqTarget implements Target {
    private static final String WAITING_JOBS = """
            local ids, lines = redis.call('LRANGE', ARGV[1] .. 'wait', 0, -1), {}
            for i = #ids, 1, -1 do
                table.insert(lines, ids[i] .. ' ' .. redis.call('HGET', ARGV[1] .. ids[i], 'data'))
            end
            return lines
            """;

    private final TestRedis redis = new TestRedis("appendonly yes", "appendfsync always");
    private final String queue;

    BullMqTarget(String queue) {
        this.queue = queue;
    }

    @Override
    public BullMq destination() {
        return BullMq.at(redis.url());
    }

    @Override
    public List<Arrival> arrivals() {
        return redis.cli("EVAL", WAITING_JOBS, "0", "bull:" + queue + ":")
                .lines()
                .map(line -> line.split(" ", 2))
                .map(job -> new Arrival(UUID.fromString(job[0]), job[1]))
                .toList();
    }

    @Override
    public void cut() throws IOException {
        redis.stop();
    }

    @Override
    public void restore() {
        redis.start();
    }

    @Override
    public void close() throws IOException {
        redis.close();
    }
}
