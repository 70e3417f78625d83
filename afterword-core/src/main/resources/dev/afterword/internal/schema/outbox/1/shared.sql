-- What relays and operators share, whichever store holds the messages.

create table afterword.queue (
    name text collate "C" primary key,
    ordered boolean not null default false, -- has had a message with a key
    paused_at timestamptz,
    paused_by text
);

create table afterword.relay (
    id uuid primary key,
    name text not null,
    started_at timestamptz not null default now(),
    alive_until timestamptz not null,
    state jsonb not null
);

-- When the next attempt that a rate limit allows may start.
create table afterword.allowance (
    name text collate "C",
    spacing interval,
    next_at timestamptz not null,
    primary key (name, spacing)
);
