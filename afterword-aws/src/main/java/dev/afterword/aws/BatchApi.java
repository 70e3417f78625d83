package dev.afterword.aws;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls in which SQS and SNS differ. {@link BatchSender} does everything else for both. */
interface BatchApi extends AutoCloseable {
    /** What the service said of one entry. The code is null if it took the entry. */
    record Result(
            String id, @Nullable String code, @Nullable String text) {}

    /** The most bytes in one request. */
    int batchBytes();

    /** Sends up to ten entries, each with its position in the list as its id. */
    List<Result> send(List<Entry> entries);

    /** Throws unless the queue or topic exists. */
    void probe();

    @Override
    void close();
}
