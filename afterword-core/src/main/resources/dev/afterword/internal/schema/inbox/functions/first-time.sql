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
