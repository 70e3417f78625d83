package dev.afterword.bullmq;

/**
 * How an attempt at a job ended, in the form that finish.lua records.
 *
 * @param text the return value as JSON, or the reason for the failure
 * @param rule the retention of a finished job, or the ms until a retry
 */
record JobResult(ClaimedJob job, Kind kind, String text, String rule, String stackTraces) {
    enum Kind {
        COMPLETED,
        RETRY,
        /** Failed for good, with attempts left. */
        REJECTED,
        EXHAUSTED,
        /** Handed back, with no attempt spent. */
        RELEASED
    }

    static JobResult released(ClaimedJob job) {
        return new JobResult(job, Kind.RELEASED, "", "", "");
    }

    void write(Arguments arguments) {
        job.identify(arguments);
        arguments.add(kind.name()).add(job.attempt()).add(text).add(rule).add(stackTraces);
    }
}
