-- A customer's webhook endpoint. Its messages are those of the queue 'endpoint.' || name.
create table afterword.endpoint (
    name text collate "C" primary key,
    tenant text collate "C" not null,
    topics text[] not null,
    rate_attempts integer,
    rate_millis bigint,
    encrypted bytea not null, -- its URL, headers and signing secrets
    revision integer not null default floor(random() * 2e9), -- drawn anew at each change, which is how relays notice one
    created_at timestamptz not null default now(),
    disabled_because text,
    failing_since timestamptz, -- the first failed attempt since the last delivery
    failed_at timestamptz, -- the latest failed attempt
    replay_since timestamptz -- asks a relay to replay its dead letters from this time on
);
create index on afterword.endpoint (tenant, name);

-- What was published to a name before it was removed is withdrawn, even if the name is used again.
create table afterword.endpoint_removal (
    name text collate "C" primary key,
    removed_at timestamptz not null default clock_timestamp(),
    withdrawn boolean not null default false
);
create index on afterword.endpoint_removal (name) where not withdrawn;

-- The delivery log that customers see.
create table afterword.endpoint_attempt (
    id bigint generated always as identity primary key,
    at timestamptz not null,
    message_id uuid not null,
    attempt integer not null,
    millis integer not null,
    status integer,
    delivered boolean not null,
    endpoint text collate "C" not null,
    tenant text collate "C" not null,
    topic text,
    snippet text not null
);
create index on afterword.endpoint_attempt (endpoint, id);
create index on afterword.endpoint_attempt (tenant, id);
create index on afterword.endpoint_attempt (message_id);
