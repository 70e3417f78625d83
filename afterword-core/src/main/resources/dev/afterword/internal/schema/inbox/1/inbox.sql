create table afterword.inbox (
    seen_at timestamptz not null default now(),
    consumer text collate "C",
    event_id text collate "C",
    primary key (consumer, event_id)
);
create index inbox_by_age on afterword.inbox (consumer, seen_at);

-- How long each consumer's ids are kept. One that is not listed keeps them for ever.
create table afterword.inbox_consumer (
    name text collate "C" primary key,
    memory interval not null
);
