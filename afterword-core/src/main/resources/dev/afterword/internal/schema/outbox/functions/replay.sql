-- What operators do to messages: replay, discard, cancel and hasten. Each call changes messages of one queue, so the
-- other subscribers of a published message are left alone. The caller picks the numbers without a lock, so each
-- function checks again that a message is where it was, and has been there since before `before`.

create function afterword.to_set(numbers bigint[]) returns int8multirange language sql immutable
return coalesce((select range_agg(int8range(seq, seq + 1)) from unnest(numbers) seq), '{}');

-- Narrows the numbers of one block to the rows of a tenant and a span of staging times. A null narrows nothing.
create function afterword.rows_matching(seqs int8multirange, of_tenant text, since timestamptz, until timestamptz)
returns int8multirange language plpgsql stable as $$
begin
    if num_nonnulls(of_tenant, since, until) = 0 then
        return seqs;
    end if;
    return afterword.to_set(array(
        select seq from unnest(seqs) run, afterword.log_between(lower(run), upper(run))
        where (of_tenant is null or tenant = of_tenant)
            and created_at >= coalesce(since, '-infinity') and created_at < coalesce(until, 'infinity')));
end $$;

create function afterword.any_keyed(wanted bigint[]) returns boolean language sql stable
return exists (select from unnest(wanted) number, afterword.log_row(number) where num_nonnulls(key, dedupe_key) > 0);

-- Seals, and keeps the cursor locked. Returns false if more is left, for another transaction.
create function afterword.seal_all() returns boolean language plpgsql as $$
declare
    durability text := current_setting('synchronous_commit');
    unfinished boolean;
begin
    perform pg_advisory_xact_lock(afterword.lock_id('seal'));
    select more into unfinished from afterword.seal(65536);
    -- Sealing may choose not to wait for the disk, but what an operator was told must survive a crash.
    if current_setting('synchronous_commit') = 'off' then
        perform set_config('synchronous_commit', durability, true);
    end if;
    return not unfinished;
end $$;

-- Takes delivered messages out of their receipts, and returns those that it got.
create function afterword.take_delivered(of_queue text, wanted bigint[], before timestamptz) returns bigint[]
language plpgsql as $$
declare
    runs constant int8multirange := afterword.to_set(wanted);
    block bigint;
    r record;
    taken int8multirange := '{}';
begin
    for block in select distinct afterword.block_start(seq) from unnest(wanted) seq order by 1 loop
        -- The queue and the time are compared in ways that cannot use an index, as the one by number is the right one.
        for r in
            select ctid, seqs from afterword.receipt
            where afterword.width(seqs) in (1, 16, 256, 8192) and lower(seqs) between block and block + 8191
                and queue || '' = of_queue and not discarded and (settled_at < before) is true and not isempty(seqs * runs)
            order by lower(seqs) for update
        loop
            if runs @> r.seqs then
                delete from afterword.receipt where ctid = r.ctid;
            else
                update afterword.receipt set seqs = seqs - runs, size = afterword.size_of(seqs - runs) where ctid = r.ctid;
            end if;
            taken := taken + r.seqs * runs;
        end loop;
    end loop;
    return array(select afterword.members(taken));
end $$;

-- Locks the batches of those of these messages that are dead letters.
create function afterword.lock_dead(of_queue text, wanted bigint[], before timestamptz) returns afterword.batch[]
language plpgsql as $$
begin
    return array(
        select dead.b from (select unnest(wanted) as seq order by 1) w, lateral (
            select b from afterword.batch b
            where afterword.width(seqs) = 1 and lower(seqs) = seq and queue || '' = of_queue and (dead_at < before) is true
            for update) dead);
end $$;

-- Makes a dead letter that blocks its key due again, as the message `number`, in its old place at the head of its lane.
create function afterword.revive_in_place(dead afterword.batch, number bigint) returns void language plpgsql as $$
begin
    update afterword.batch
    set seqs = afterword.only(number), replayed = number = lower(seqs), dead_at = null, attempts = 0, expiries = 0,
        due_at = clock_timestamp(), status_code = null, error = null, cause = null
    where id = dead.id;
    perform afterword.advance_lane(dead.queue, dead.key_partition, dead.key, dead.position);
end $$;

-- Returns how many it replayed, or null if it must be called again. It must be first in a READ COMMITTED transaction.
create function afterword.replay(of_queue text, wanted bigint[], sent boolean, before timestamptz) returns integer
language plpgsql as $$
declare
    tail bigint;
    dead afterword.batch[] := '{}';
    requeued bigint[];
begin
    if afterword.any_keyed(wanted) then
        -- A message that goes to the end of its key's line must come after all that has committed.
        if not afterword.seal_all() then
            return null;
        end if;
        tail := afterword.next_position();
        perform afterword.lock_lanes();
    end if;

    if sent then
        requeued := afterword.take_delivered(of_queue, wanted, before);
    else
        dead := afterword.lock_dead(of_queue, wanted, before);
        perform afterword.revive_in_place(b, lower(b.seqs)) from unnest(dead) b where b.key_partition is not null;
        delete from afterword.batch where id = any (array(select id from unnest(dead) where key_partition is null));
        requeued := array(select lower(seqs) from unnest(dead) where key_partition is null);
    end if;
    -- Block by block, because these numbers can lie any distance apart.
    perform afterword.add_batches(array(
        select g from (select array_agg(seq) as seqs from unnest(requeued) seq group by afterword.block_start(seq)) block,
            unnest(afterword.merge_groups(afterword.group_rows(afterword.to_set(block.seqs), 'infinity'), of_queue)) g),
        tail, statement_timestamp(), true);
    perform afterword.announce();
    return case when sent then cardinality(requeued) else cardinality(dead) end;
end $$;

-- Frees the dedupe keys of messages that were given up, so that a corrected message can take their place. A published
-- message keeps its key while any subscriber has had it or may still get it.
create function afterword.free_dedupe_keys(numbers bigint[]) returns void language plpgsql as $$
declare
    m record;
begin
    for m in
        select id, afterword.key_scope(queue, topic) as scope, dedupe_key
        from unnest(numbers) number, afterword.log_row(number)
        where dedupe_key is not null and (queue is not null or not exists (
            select from afterword.batches_holding(number)
            union all
            select from afterword.receipts_holding(number) where not discarded))
        order by 2, 3
    loop
        delete from afterword.dedupe where queue = m.scope and key = m.dedupe_key and id = m.id;
    end loop;
end $$;

-- Locks dead letters, gives them receipts that say that they were discarded, and returns their batches. The caller
-- deletes or reuses those.
create function afterword.give_up(of_queue text, wanted bigint[], before timestamptz) returns afterword.batch[]
language plpgsql as $$
declare
    dead afterword.batch[];
begin
    if afterword.any_keyed(wanted) then
        perform afterword.lock_lanes();
        perform afterword.announce();
    end if;
    dead := afterword.lock_dead(of_queue, wanted, before);
    insert into afterword.receipt (settled_at, size, discarded, queue, seqs)
    select clock_timestamp(), 1, true, queue, seqs from unnest(dead);
    return dead;
end $$;

-- Returns how many it discarded.
create function afterword.discard(of_queue text, wanted bigint[], before timestamptz) returns integer
language plpgsql as $$
declare
    dead constant afterword.batch[] := afterword.give_up(of_queue, wanted, before);
begin
    delete from afterword.batch where id = any (array(select id from unnest(dead)));
    perform afterword.advance_lane(queue, key_partition, key, position, clock_timestamp())
    from unnest(dead) where key_partition is not null;
    perform afterword.free_dedupe_keys(array(select lower(seqs) from unnest(dead)));
    return cardinality(dead);
end $$;

-- Stages a copy of each message for this queue alone, with a new id and no delay, and returns the new ids. The copy of
-- a dead letter takes over from it: it gets its dedupe key and its place in its key's line, and the original is
-- discarded. A copy keeps the topic, which its handler may need.
create function afterword.replay_as_new(of_queue text, wanted bigint[], sent boolean, before timestamptz)
returns setof uuid language plpgsql as $$
declare
    dead constant afterword.batch[] := case when not sent then afterword.give_up(of_queue, wanted, before) end;
    item record;
    copy afterword.log_carried;
begin
    perform afterword.begin_batch();
    delete from afterword.batch where id = any (array(select id from unnest(dead) where key_partition is null));
    for item in
        select m.*, case when (original.b).key_partition is not null then original.b end as blocking
        from (select lower(b.seqs) as number, b from unnest(dead) b
              union all
              select number, null from unnest(wanted) number where sent
              order by number) original,
            lateral (select * from afterword.log_row(original.number) offset 0) m
    loop
        copy := null;
        select nextval('afterword.log_seq'), clock_timestamp(), afterword.new_id(), item.priority, true, of_queue, item.key,
            case when not sent and item.queue is not null then item.dedupe_key end,
            item.content_type, item.headers, item.payload, item.topic, item.tenant
        into copy.seq, copy.created_at, copy.id, copy.priority, copy.wakes, copy.queue, copy.key, copy.dedupe_key,
            copy.content_type, copy.headers, copy.payload, copy.topic, copy.tenant;
        if (item.blocking).id is null then
            insert into afterword.log values (copy.*);
        else
            -- Sealing would put the copy at the end of the line. It never sees a negative number.
            copy.seq := -copy.seq;
            insert into afterword.log_carried values (copy.*);
            perform afterword.revive_in_place(item.blocking, copy.seq);
        end if;
        if copy.dedupe_key is not null then
            update afterword.dedupe set id = copy.id where queue = of_queue and key = copy.dedupe_key and id = item.id;
        end if;
        return next copy.id;
    end loop;
end $$;

-- Cancels those of these messages that no relay or business transaction holds, and returns how many.
create function afterword.cancel_waiting(of_queue text, wanted bigint[]) returns integer language plpgsql as $$
declare
    left_over int8multirange;
    holders uuid[];
    holder uuid;
    b afterword.batch;
    cancelled int8multirange := '{}';
begin
    perform afterword.lock_lanes();
    -- A transaction that is withdrawing a message holds its dedupe key, and waiting for that would hold up all lanes.
    left_over := afterword.to_set(array(select unnest(wanted) except select seq from afterword.check_withdrawals(wanted)));
    -- A relay may split a batch between the look and the lock, so the look is repeated until it finds nothing.
    loop
        holders := array(
            select id from (select distinct afterword.block_start(seq) as start from unnest(wanted) seq) block,
                lateral (select * from afterword.batches_in_block(block.start) offset 0) holding
            where queue = of_queue and token is null and dead_at is null and not isempty(seqs * left_over));
        exit when holders = '{}';
        foreach holder in array holders loop
            select * into b from afterword.batch where id = holder and token is null and dead_at is null for update;
            continue when not found or isempty(b.seqs * left_over);
            perform afterword.cancel_in_batch(b, b.seqs * left_over, false);
            cancelled := cancelled + b.seqs * left_over;
            left_over := left_over - b.seqs;
        end loop;
    end loop;
    perform afterword.free_dedupe_keys(array(select afterword.members(cancelled)));
    perform afterword.announce();
    return afterword.size_of(cancelled);
end $$;

-- The batches that wait between two attempts and, with `delays`, those that are not due yet. What has failed again
-- since `before` keeps its new backoff.
create function afterword.hastenable(of_queue text, delays boolean, before timestamptz) returns setof afterword.batch
language sql stable as $$
    select * from afterword.batch b
    where waiting and ready_at is not null and token is null and (of_queue is null or queue || '' = of_queue)
        and case when mixed or due_at > statement_timestamp() then delays else ready_at > statement_timestamp() end
        and not exists (
            select from afterword.failure f where seq = lower(b.seqs) and f.queue = b.queue and failed_at > before)
$$;

-- Makes up to `most` of those batches due now, and returns how many messages that was. Like replay, it may return null,
-- and must be first in its transaction.
create function afterword.hasten(of_queue text, delays boolean, most integer, before timestamptz) returns bigint
language plpgsql as $$
declare
    hastened bigint;
begin
    if delays and not afterword.seal_all() then
        return null;
    end if;
    perform afterword.lock_lanes();
    with changed as (
        update afterword.batch
        set waiting = false, mixed = false, ready_at = clock_timestamp(), due_at = least(due_at, statement_timestamp())
        where id = any (array(select id from afterword.hastenable(of_queue, delays, before) limit most))
            and waiting and token is null
        returning size)
    select coalesce(sum(size), 0) into hastened from changed;
    perform afterword.note_hastening() where delays and hastened > 0;
    perform afterword.announce();
    return hastened;
end $$;
