-- The outbox's script includes this one, so it must do no harm where the inbox was installed by itself.

create table if not exists afterword.inbox (
    seen_at timestamptz not null default now(),
    consumer text collate "C",
    event_id text collate "C",
    primary key (consumer, event_id)
);
create index if not exists inbox_by_age on afterword.inbox (consumer, seen_at);

-- How long each consumer's ids are kept. One that is not listed keeps them for ever.
create table if not exists afterword.inbox_consumer (
    name text collate "C" primary key,
    memory interval not null
);

-- Records the event, and returns false if it was recorded before. It waits for a racing copy's transaction to end.
create or replace function afterword.first_time(consumer text, event_id text) returns boolean language plpgsql as $$
begin
    -- An index entry has a limited size. The digest makes the result longer than any id that is stored whole.
    if length(event_id) > 300 then
        event_id := left(event_id, 300) || encode(sha256(convert_to(event_id, 'UTF8')), 'hex');
    end if;
    insert into afterword.inbox (consumer, event_id) values (consumer, event_id) on conflict do nothing;
    return found;
end $$;
