package dev.afterword.bullmq;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.destination.Downstream;
import dev.afterword.support.Limits;
import dev.afterword.support.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lets operators see one BullMQ queue's backlog, and list, replay or discard its failed jobs. */
record QueueView(Redis redis, Address server, QueueKeys keys) implements Downstream {
    @Override
    public String address() {
        return server + " " + keys;
    }

    @Override
    public Backlog backlog() {
        Reply reply = redis.run(Script.BACKLOG, keys, new Arguments());
        return new Backlog(reply.number(0), Duration.ofMillis(reply.number(1)), reply.number(2));
    }

    @Override
    public List<FailedJob> failed(int offset, int limit) {
        var jobs = new ArrayList<FailedJob>();
        for (long from = offset, end = from + limit;
                from < end && jobs.size() == from - offset;
                from += Script.MOST_JOBS) {
            var ranks = new Arguments().add(from).add(Math.min(from + Script.MOST_JOBS, end) - 1);
            jobs.addAll(redis.run(Script.FAILED, keys, ranks).rows(QueueView::failedJob));
        }
        return jobs;
    }

    @Override
    public Optional<Details> findFailed(String id) {
        return redis
                .run(Script.FIND, keys, new Arguments().add(id))
                .rows(job -> new Details(failedJob(job), job.text(4), job.text(5)))
                .stream()
                .findFirst();
    }

    @Override
    public boolean discard(String id) {
        return redis.run(Script.DISCARD, keys, new Arguments().add(id)).number(0) == 1;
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
        return redis.run(Script.SPAN, keys, arguments);
    }

    private long replayEach(List<byte[]> ids) {
        var arguments = new Arguments();
        ids.forEach(arguments::add);
        return redis.run(Script.REPLAY, keys, arguments).number(0);
    }

    private static FailedJob failedJob(Reply job) {
        return new FailedJob(
                job.text(0),
                (int) job.number(1),
                Instant.ofEpochMilli(job.number(2)),
                Texts.clean(job.text(3), Limits.ERROR_CHARACTERS));
    }
}
