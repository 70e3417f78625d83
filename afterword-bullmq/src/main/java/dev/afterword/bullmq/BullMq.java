package dev.afterword.bullmq;

import dev.afterword.destination.Destination;
import dev.afterword.destination.Sender;
import dev.afterword.support.Limits;
import java.nio.file.Path;
import java.time.Duration;

/**
 * A BullMQ server, and how messages become its jobs. The job id is the message id, so a message that is sent twice
 * runs once while its job is kept. Immutable: each method returns a copy.
 */
public final class BullMq implements Destination {
    private final Server server;
    private final Names names;
    private final JobSettings jobs;

    private BullMq(Server server, Names names, JobSettings jobs) {
        this.server = server;
        this.names = names;
        this.jobs = jobs;
    }

    /**
     * Redis or Valkey at {@code redis://[user:password@]host[:port][/database]}, with {@code rediss} for TLS, or behind
     * Sentinel at {@code redis-sentinel://[user:password@]host:port,host:port#master}. For a cluster, name some of
     * its nodes: {@code redis://host:port,host:port}.
     */
    public static BullMq at(String url) {
        return new BullMq(Server.at(url), Names.DEFAULT, JobSettings.DEFAULT);
    }

    /** The BullMQ queue; by default it has the name of the message's queue. */
    public BullMq queue(String name) {
        return with(new Names(names.prefix(), Names.checkQueue(name), names.job()));
    }

    /** The name of the jobs; by default the message's topic, or else its queue. */
    public BullMq jobName(String name) {
        return with(new Names(names.prefix(), names.queue(), Limits.checkName("The job name", name)));
    }

    /** How keys begin; {@code bull} by default. In a cluster it, or the queue's name, needs a hash tag: {@code {bull}}. */
    public BullMq prefix(String prefix) {
        return with(new Names(Limits.checkName("The prefix", prefix), names.queue(), names.job()));
    }

    /** How often workers try a job; 10 by default. They are counted apart from the relay's attempts. */
    public BullMq attempts(int count) {
        return with(jobs.withAttempts(count));
    }

    /** The wait after a job's first failure, which doubles with each further one; 5s by default. */
    public BullMq exponentialBackoff(Duration first) {
        return with(jobs.withBackoff(Backoff.EXPONENTIAL, first));
    }

    /** The same wait after every failure. */
    public BullMq fixedBackoff(Duration wait) {
        return with(jobs.withBackoff(Backoff.FIXED, wait));
    }

    /** How long a completed job stays, and so how long a duplicate is recognised; 7 days by default. */
    public BullMq keepCompleted(Duration age) {
        return with(jobs.withKeepCompleted(age));
    }

    /** How long a failed job stays; by default until someone replays or removes it. */
    public BullMq keepFailed(Duration age) {
        return with(jobs.withKeepFailed(age));
    }

    /**
     * Whether a message's priority also orders its job; off by default, since BullMQ runs every job that has no
     * priority, from any producer, before all that have one.
     */
    public BullMq prioritized(boolean value) {
        return with(jobs.withPrioritized(value));
    }

    /** How long a connection or a reply may take before Redis counts as unreachable; 10s by default. */
    public BullMq timeout(Duration value) {
        return with(server.withTimeout(value));
    }

    /** Trusts the certificates in this PEM file for TLS, in place of the JVM's. */
    public BullMq trusting(Path certificates) {
        return with(server.trusting(certificates));
    }

    /** The password of the sentinels themselves. The one in the URL is the master's. */
    public BullMq sentinelPassword(String password) {
        return with(server.withSentinelPassword(password));
    }

    /** Begins to describe workers on this server, with this prefix. */
    public Workers.Builder workers() {
        return new Workers.Builder(server, names);
    }

    @Override
    public Sender open() {
        return Dispatcher.open(server, names, jobs);
    }

    @Override
    public String toString() {
        return "BullMQ on " + server;
    }

    private BullMq with(Server value) {
        return new BullMq(value, names, jobs);
    }

    private BullMq with(Names value) {
        return new BullMq(server, value, jobs);
    }

    private BullMq with(JobSettings value) {
        return new BullMq(server, names, value);
    }
}
