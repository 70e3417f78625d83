package dev.afterword.bench.harness;

import java.sql.Connection;
import java.time.Duration;

/** A system that holds a backlog of numbered messages and delivers it. */
public interface Contender {
    /** Creates its tables in the empty database. */
    void install() throws Exception;

    /** Commits the messages from the first number up to the second, by its fastest means. Not timed. */
    void preload(int from, int to) throws Exception;

    /** Starts to deliver. */
    Session consume(Arrivals arrivals) throws Exception;

    /** A contender that stages in a business transaction. */
    interface Staging extends Contender {
        void stage(Connection tx, int number) throws Exception;
    }

    /** A contender that also stages many messages in one call, and removes them once they are delivered. */
    interface Bulk extends Staging {
        /** Stages the messages from the first number up to the second. */
        void stageAll(Connection tx, int from, int to) throws Exception;

        void prune() throws Exception;

        /** A query that finds a row for each message that is stored. */
        String stored();
    }

    /** Delivery in progress. */
    @FunctionalInterface
    interface Session {
        /** Once every message has arrived, waits until the contender has recorded that. It is part of a drain. */
        default void awaitRecorded() throws Exception {}

        void stop() throws Exception;

        /** The time at its start that a drain leaves out. */
        default Duration startUp() {
            return Duration.ZERO;
        }

        /** A session that has recorded everything once this query of unfinished work finds no row. */
        static Session untilNone(Run run, String unfinished, Session running) {
            return new Session() {
                @Override
                public void awaitRecorded() throws Exception {
                    run.awaitNone(unfinished);
                }

                @Override
                public void stop() throws Exception {
                    running.stop();
                }
            };
        }
    }
}
