package dev.afterword.chaos;

import dev.afterword.Outbox;
import dev.afterword.testsupport.OutboxJobs;
import javax.sql.DataSource;

/** Where the messages of a run wait. */
enum StoreKind {
    LOG,
    TABLE;

    /** The table or view that has a row and a status for each message. */
    String messages() {
        return this == LOG ? "afterword.messages" : OutboxJobs.NAME;
    }

    Outbox outbox(DataSource source) {
        return this == LOG
                ? Outbox.on(source)
                : Outbox.builder(source).table(OutboxJobs.NAME).build();
    }
}
