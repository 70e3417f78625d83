-- Cancelling and replacing happen inside a business transaction, which may stay open for long and may roll back, so
-- they must not lock a batch. A canceller locks the message's row and then looks for a lease. A relay commits its lease
-- and then reads the row, whose xmax shows a lock. One of the two always sees the other.

-- A snapshot that is fixed for the whole transaction cannot show a lease that came after it. This fails with a
-- serialization error if the message may have moved since then, which such a transaction is ready to retry on.
create function afterword.require_current_state(number bigint) returns void language plpgsql as $$
begin
    perform from afterword.batch where id = any (array(select id from afterword.batches_holding(number))) for share;
    if not found then
        insert into afterword.cursor
        select coalesce((select version from afterword.cursor order by version desc limit 1 for share), 0) + 1, 0, null, '0'
        on conflict do nothing;
    end if;
    -- Rolling this block back undoes the insert, and lets the locks go.
    raise sqlstate 'AW000';
exception when sqlstate 'AW000' then
    return;
end $$;

-- Hastening makes messages due before their time, which a fixed snapshot may not show. So it rewrites a version of the
-- cursor that nothing else uses, and such a snapshot sees from the xmax that its version is out of date.
create function afterword.note_hastening() returns void language sql as $$
    update afterword.cursor set high = high where version = -1
$$;

create function afterword.may_be_hastened(number bigint) returns boolean language plpgsql as $$
begin
    return (select xmax <> '0'::xid from afterword.cursor where version = -1)
        or exists (select from afterword.batches_holding(number) where not mixed and due_at <= clock_timestamp());
end $$;

-- Whether a message waits in all its queues. The function is stable, so its statements share one snapshot, and a seal
-- between them cannot hide the message.
create function afterword.is_waiting(number bigint, published boolean) returns boolean language plpgsql stable as $$
declare
    idle boolean := (select bool_and(token is null and dead_at is null) from afterword.batches_holding(number));
begin
    if idle is null then
        return number > (select high from afterword.sealed_up_to()) or exists (select from afterword.gap where seqs @> number);
    elsif idle and published then
        return not exists (select from afterword.receipts_holding(number));
    end if;
    return idle;
end $$;

-- Withdraws a message if it is still waiting in all its queues. Returns when it was due, or null if it is too late.
create function afterword.withdraw(number bigint) returns timestamptz language plpgsql as $$
declare
    message record;
begin
    -- A row for which it is too late is not locked, or pruning and its other subscribers would wait for this
    -- transaction. A timer that has not run out is spared that first look.
    select id, afterword.key_scope(queue, topic) as scope, topic, dedupe_key, greatest(created_at, deliver_at) as due_at,
        xmin as writer
    into message from afterword.log
    where afterword.segment_of(seq) = afterword.segment_of(number) and seq = number
        and (deliver_at > clock_timestamp() or afterword.is_waiting(number, topic is not null)) for no key update;
    if not found then
        select id, afterword.key_scope(queue, topic) as scope, topic, dedupe_key,
            greatest(created_at, deliver_at) as due_at, xmin as writer
        into message from afterword.log_carried
        where seq = number and afterword.is_waiting(number, topic is not null) for no key update;
    end if;
    if not found then
        return null;
    end if;

    if not afterword.is_waiting(number, message.topic is not null) then
        return null;
    end if;
    insert into afterword.withdrawal values (number) on conflict do nothing;
    if not found then
        return null;
    end if;
    -- A row that this transaction wrote is younger than its id, and no relay has seen it.
    if current_setting('transaction_isolation') <> 'read committed' and age(message.writer) > 0 then
        perform afterword.require_current_state(number)
        where message.due_at <= clock_timestamp() or afterword.may_be_hastened(number);
    end if;
    if message.dedupe_key is not null then
        delete from afterword.dedupe where queue = message.scope and key = message.dedupe_key and id = message.id;
    end if;
    return message.due_at;
end $$;

-- Makes a newly staged message the holder of its replace key, and withdraws the one before it if that still waits.
create function afterword.replace_earlier(scope text, replace_key text, number bigint, keep_due boolean)
returns void language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    earlier bigint;
    was_due timestamptz;
begin
    insert into afterword.replaceable as r values (scope, replace_key, number)
    on conflict (queue, key) do update set seq = number, replaced = r.seq
    returning replaced into earlier;
    if earlier is not null then
        was_due := afterword.withdraw(earlier);
    end if;
    if keep_due and was_due is not null then
        update afterword.log set deliver_at = was_due
        where afterword.segment_of(seq) = afterword.segment_of(number) and seq = number and deliver_at > was_due;
    end if;
end $$;

-- Withdraws the waiting message that has this replace key in a queue or topic. Returns whether there was one.
create or replace function afterword.cancel(queue text, replace_key text) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off
set plan_cache_mode = force_generic_plan as $$
declare
    number bigint;
    in_time boolean := false;
begin
    for number in
        delete from afterword.replaceable r
        where r.queue in (cancel.queue, afterword.key_scope(null, cancel.queue)) and r.key = replace_key returning seq
    loop
        in_time := afterword.withdraw(number) is not null or in_time;
    end loop;
    return in_time;
end $$;

-- Withdraws the message with this id. Returns whether it was still waiting.
create or replace function afterword.cancel(id uuid) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off
set plan_cache_mode = force_generic_plan as $$
begin
    return (select count(afterword.withdraw(seq)) > 0 from (
        select seq from afterword.log m where m.id = cancel.id
        union all
        select seq from afterword.log_carried m where m.id = cancel.id) found);
end $$;

-- For a relay that has found a lock on rows that it leased: those that were withdrawn, and those that a transaction is
-- still deciding on. The others may be delivered.
create function afterword.check_withdrawals(numbers bigint[]) returns table (seq bigint, withdrawn boolean)
language plpgsql as $$
#variable_conflict use_column
declare
    unlocked bigint[] :=
        array(select seq from afterword.log where seq = any (numbers) for share skip locked)
        || array(select seq from afterword.log_carried where seq = any (numbers) for share skip locked);
begin
    -- A statement of its own, so that it sees what a canceller committed just before the lock was tried.
    return query
    select number, w.seq is not null from unnest(numbers) number left join afterword.withdrawal w on w.seq = number
    where w.seq is not null or number <> all (unlocked);
end $$;

-- Moves these messages of a batch into a receipt that says that they were cancelled.
create function afterword.cancel_in_batch(b afterword.batch, leaving int8multirange, is_withdrawn boolean) returns void
language plpgsql as $$
begin
    insert into afterword.receipt (settled_at, queue, seqs, size, discarded, cancelled, withdrawn)
    values (clock_timestamp(), b.queue, leaving, afterword.size_of(leaving), true, true, is_withdrawn);
    perform afterword.shrink(b, b.seqs - leaving);
end $$;

-- Takes withdrawn messages out of their batches, so that they stop counting as waiting. Returns whether more are left.
create function afterword.apply_withdrawals(most integer) returns boolean language plpgsql as $$
declare
    numbers bigint[];
    item record;
    b afterword.batch;
    unmatched int8multirange;
begin
    if not exists (select from afterword.withdrawal where seq <= (select high from afterword.sealed_up_to())) then
        return false;
    end if;
    perform pg_advisory_xact_lock(afterword.lock_id('seal'));
    perform afterword.lock_lanes();
    numbers := array(
        select seq from afterword.withdrawal
        where seq <= (select high from afterword.sealed_up_to())
            and not coalesce((select range_agg(seqs) from afterword.gap), '{}') @> seq
        order by seq limit most);
    for item in
        select holder.id, range_agg(int8range(seq, seq + 1)) as seqs
        from unnest(numbers) seq, afterword.batches_holding(seq) holder group by holder.id
    loop
        -- A leased batch is left to the relay that holds it.
        select * into b from afterword.batch where id = item.id and token is null and seqs @> item.seqs
        for update skip locked;
        if found then
            perform afterword.cancel_in_batch(b, item.seqs, true);
        end if;
    end loop;
    -- A published message with no subscriber must not reach one that catches up later.
    for item in
        select r.topic, range_agg(int8range(seq, seq + 1)) as seqs
        from unnest(numbers) seq, afterword.receipts_holding(seq) r where r.queue = '' and not r.cancelled
        group by r.topic, afterword.block_start(seq)
    loop
        unmatched := afterword.take_unmatched(item.seqs);
        insert into afterword.receipt (settled_at, queue, topic, seqs, size, discarded, cancelled, withdrawn)
        select clock_timestamp(), '', item.topic, unmatched, afterword.size_of(unmatched), true, true, true
        where not isempty(unmatched);
    end loop;
    delete from afterword.withdrawal w
    where seq = any (numbers) and not exists (select from afterword.batches_holding(w.seq) offset 0);
    return found and cardinality(numbers) = most;
end $$;
