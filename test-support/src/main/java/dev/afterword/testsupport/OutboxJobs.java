package dev.afterword.testsupport;

/** The outbox table that Node teams have, with its usual index. */
public final class OutboxJobs {
    public static final String NAME = "outbox_jobs";
    public static final String CREATE = """
            create type outbox_status as enum ('pending', 'processing', 'completed', 'failed');
            create table outbox_jobs (
                id uuid primary key,
                queue text not null,
                payload jsonb not null,
                status outbox_status not null default 'pending',
                priority integer not null default 0 check (priority >= 0),
                attempts integer not null default 0 check (attempts >= 0),
                processing_started_at timestamptz,
                dispatched_at timestamptz,
                failed_at timestamptz,
                error_message text,
                created_at timestamptz not null default now());
            create index on outbox_jobs (status, priority, created_at)
            """;

    private OutboxJobs() {}
}
