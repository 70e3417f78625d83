-- Wakes sleeping relays when a message commits. NOTIFY makes commits wait for each other, so writers notify only while
-- a relay sleeps, which it shows by holding the lock 'sleep'. Wake-ups only shorten latency: relays also poll.

-- Runs as its transaction commits. It has its owner's rights, so that writers need none. Pinning the search path would
-- cost every commit, so instead every name in it is qualified, and it must use no operator.
create or replace function afterword.wake_relays() returns trigger language plpgsql security definer as $$
begin
    -- A writer that gets the lock keeps relays from falling asleep until it has committed.
    if not pg_catalog.pg_try_advisory_xact_lock_shared(afterword.lock_id('sleep')) then
        perform afterword.notify_relays();
    end if;
    return null;
end $$;

-- PostgreSQL refuses to prepare an XA transaction that has notified. Such a transaction is found by the next poll.
create or replace function afterword.may_be_prepared() returns boolean language sql
return case
    when current_setting('max_prepared_transactions') = '0' or current_query() is null then false
    when current_query() ~* '\mprepare\s+transaction\M' then true
    -- After SET CONSTRAINTS ALL IMMEDIATE the trigger runs early, when the transaction's end is still unknown.
    else current_query() !~* '(^|;)\s*(commit|end)\M' and statement_timestamp() <> transaction_timestamp()
end;

-- Only the first few commits of a burst notify. The JDBC driver hands over no notification until they pause for a
-- millisecond, so an unbroken stream would keep the relay asleep. It is more than one, as a commit can still fail.
create or replace function afterword.notify_relays() returns void language plpgsql
set search_path = pg_catalog, pg_temp as $$
begin
    if afterword.may_be_prepared() then
        return;
    end if;
    -- A writer may stay silent only while this lock keeps the woken relay from going back to sleep.
    if pg_try_advisory_xact_lock_shared(afterword.lock_id('committing')) then
        if nextval('afterword.wake_up_count') > 8 then
            return;
        end if;
    end if;
    perform pg_notify('afterword_' || 'afterword.log'::regclass::oid, '');
end $$;

-- Makes the next commit notify, and says who holds the lock 'sleep': this session ('MINE'), another relay ('OTHER'), or
-- nobody ('NONE') because a writer is committing. Locks are only tried, as a waiter would make every writer notify.
create function afterword.begin_sleep() returns text language plpgsql as $$
begin
    if (select last_value >= 4 from afterword.wake_up_count) then
        perform set_config('synchronous_commit', 'off', true), setval('afterword.wake_up_count', 0);
    end if;
    return case
        when not pg_try_advisory_xact_lock(afterword.lock_id('committing')) then 'NONE'
        when pg_try_advisory_lock(afterword.lock_id('sleep')) then 'MINE'
        when pg_try_advisory_xact_lock_shared(afterword.lock_id('sleep')) then 'NONE'
        else 'OTHER'
    end;
end $$;

-- Deferred, or one long transaction would keep relays from sleeping.
create constraint trigger wake_relays after insert on afterword.log initially deferred
for each row when (new.wakes) execute function afterword.wake_relays();

-- Tells sleeping relays that a batch has become ready which they would not look for.
create function afterword.announce() returns void language sql
return pg_notify('afterword_' || 'afterword.log'::regclass::oid, 'batches');
