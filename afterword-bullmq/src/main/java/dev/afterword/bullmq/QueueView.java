package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.destination.Downstream;
import dev.afterword.support.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What operators see of a BullMQ queue. A name that BullMQ does not allow fails each call, as an outage does. */
record QueueView(Redis redis, Supplier<QueueKeys> keys) implements Downstream {
    @Override
    public Backlog backlog() {
        Reply reply = redis.run(Script.BACKLOG, keys.get(), new Arguments());
        return new Backlog(reply.number(0), Duration.ofMillis(reply.number(1)), reply.number(2));
    }

    @Override
    public List<FailedJob> failed(int offset, int limit) {
        var jobs = new ArrayList<FailedJob>();
        for (long from = offset, end = from + limit;
                from < end && jobs.size() == from - offset;
                from += Script.MOST_JOBS) {
            var ranks = new Arguments().add(from).add(Math.min(from + Script.MOST_JOBS, end) - 1);
            jobs.addAll(redis.run(Script.FAILED, keys.get(), ranks)
                    .rows(job -> new FailedJob(
                            job.text(0),
                            (int) job.number(1),
                            Instant.ofEpochMilli(job.number(2)),
                            Texts.line(job.text(3)))));
        }
        return jobs;
    }

    @Override
    public boolean replay(String id) {
        return replayEach(List.of(id.getBytes(UTF_8))) == 1;
    }

    @Override
    public long replayAll(@Nullable Instant since, @Nullable Instant until, boolean dryRun) {
        long found = failedBetween(since, until, 0).number(0);
        if (dryRun) {
            return found;
        }
        // Oldest first and no more than were there, or jobs that fail again at once would keep this going.
        long replayed = 0;
        for (long left = found; left > 0; left -= Script.MOST_JOBS) {
            Reply ids = failedBetween(since, until, Math.min(left, Script.MOST_JOBS))
                    .array(1);
            replayed += replayEach(
                    IntStream.range(0, ids.size()).mapToObj(ids::bytes).toList());
        }
        return replayed;
    }

    private Reply failedBetween(@Nullable Instant since, @Nullable Instant until, long ids) {
        var arguments = new Arguments()
                .add(since == null ? "-inf" : Long.toString(since.toEpochMilli()))
                .add(until == null ? "+inf" : "(" + until.toEpochMilli())
                .add(ids);
        return redis.run(Script.SPAN, keys.get(), arguments);
    }

    private long replayEach(List<byte[]> ids) {
        var arguments = new Arguments();
        ids.forEach(arguments::add);
        return redis.run(Script.REPLAY, keys.get(), arguments).number(0);
    }
}
