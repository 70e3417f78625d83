-- What relays have said about the routes that they serve. It outlives them, so that whoever prunes knows which queues
-- must be archived first, and how long to keep a queue that nobody serves any more.
create table afterword.retention (
    store text, -- the user's table, or '' for the log
    route text collate "C", -- a queue's name or a pattern
    keep interval not null,
    archived boolean not null,
    recorded_at timestamptz not null default now(),
    primary key (store, route)
);

-- When the block's oldest garbage expired.
alter table afterword.garbage add since timestamptz not null default now();

-- For each segment, the last transaction that carried rows out of it.
create table afterword.carry (
    segment integer primary key,
    carried_by xid8 not null
);
