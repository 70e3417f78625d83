-- How far each cron schedule has come. The message itself is not stored: only a relay that declares a schedule fires it.
create table afterword.schedule (
    store text, -- the user's table, or '' for the log
    name text collate "C",
    cron text not null,
    zone text not null,
    target text not null, -- where its messages go, in words
    next_at timestamptz not null,
    last_at timestamptz,
    last_id uuid,
    declared_at timestamptz not null default now(), -- when a running relay last confirmed this definition
    primary key (store, name)
);
