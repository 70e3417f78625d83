-- NOTIFY makes commits wait for each other, so notify only while a relay sleeps, which it does holding this lock.
create or replace function afterword.wake_relays() returns trigger language plpgsql as $$
begin
    if not pg_try_advisory_xact_lock_shared('afterword.log'::regclass::oid::integer, 0) then
        if current_setting('afterword_wake.enabled', true) is distinct from 'off' then
            perform pg_notify('afterword_' || 'afterword.log'::regclass::oid, '');
        end if;
    end if;
    return null;
end $$;

-- Deferred, or one long transaction would keep relays from sleeping.
create constraint trigger wake_relays after insert on afterword.log initially deferred
for each row when (new.wakes) execute function afterword.wake_relays();

-- Tells sleeping relays that a batch has become ready which they would not look for.
create function afterword.announce() returns void language sql
return pg_notify('afterword_' || 'afterword.log'::regclass::oid, 'batches');
