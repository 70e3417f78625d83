-- What relays and operators share, whichever store holds the messages.

create table afterword.queue (
    name text collate "C" primary key,
    ordered boolean not null default false, -- has had a message with a key
    lanes_from bigint not null default 0, -- no parcel in its slots has an earlier place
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

-- Who replayed, discarded, paused or resumed what.
create table afterword.action (
    id bigint generated always as identity primary key,
    at timestamptz not null default now(),
    messages bigint not null default 0,
    store text not null, -- the user's table, or '' for the log; likewise below
    operator text not null,
    action text not null,
    target text not null
);

-- Points for charts, kept for a day. The queue '' stands for all; an idle queue has no row.
create table afterword.sample (
    at timestamptz,
    lag_seconds float8 not null,
    sent_last_minute bigint not null,
    store text,
    queue text collate "C",
    primary key (store, queue, at)
);
create index sample_by_time on afterword.sample (at);

-- Alerts that fire, or whose announcement someone has claimed.
create table afterword.alert (
    store text,
    name text,
    firing boolean not null,
    claimed_until timestamptz not null,
    primary key (store, name)
);
