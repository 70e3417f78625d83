-- An action can take hours. Its row says whether it still runs, and lets another process ask it to stop.
alter table afterword.action
    add state text not null default 'finished',
    add reported_at timestamptz,
    add stop_requested boolean not null default false;

-- A row is an alert that fires. Each receiver of alerts has its own rows. Those of version 1 have none, and go to the
-- first receiver that looks.
delete from afterword.alert where not firing;
alter table afterword.alert
    drop constraint alert_pkey,
    drop firing,
    drop claimed_until,
    add receiver text not null default '',
    add watched_until timestamptz not null default now(),
    add primary key (store, receiver, name);

-- What a receiver of alerts has yet to be told, in order.
create table afterword.alert_notice (
    position bigint generated always as identity primary key,
    id uuid not null default gen_random_uuid(),
    at timestamptz not null default now(),
    next_try_at timestamptz not null default now(),
    store text not null,
    receiver text not null,
    body text not null
);

-- Dashboard sessions that were signed out, until they would have expired anyway.
create table afterword.ended_session (
    id uuid primary key,
    expires_at timestamptz not null
);
