-- Pruning has two steps. Expiry, here, deletes old receipts and marks the rows that no queue needs any more as garbage,
-- which users no longer see. It works on sets of numbers, so it costs little. Collection, in segments.sql, frees the
-- space later. Both hold the prune lock, so two subscribers' receipts for one row never expire unaware of each other.

create function afterword.lock_pruning() returns void language sql
return pg_advisory_xact_lock(afterword.lock_id('prune'));

-- The numbers in this message's block that a batch or a receipt names, of one queue or with null of any. It is one
-- statement, so a message that is moving from a batch to a receipt, or back, is seen in one of them.
create function afterword.named_in_block(number bigint, of_queue text) returns int8multirange
language plpgsql stable as $$
begin
    return coalesce((
        select range_agg(run) from (
            select queue, seqs from afterword.batches_in_block(number)
            union all
            select queue, seqs from afterword.receipts_in_block(number) offset 0) holder, unnest(holder.seqs) run
        where of_queue is null or queue = of_queue), '{}');
end $$;

create function afterword.garbage_in_block(number bigint) returns int8multirange language sql stable
return coalesce((select seqs from afterword.garbage where block = afterword.block_start(number)), '{}');

-- Deletes the failed attempts of these messages of one block, in one queue or with null in all.
create function afterword.delete_failures(numbers int8multirange, of_queue text) returns void language plpgsql as $$
begin
    delete from afterword.failure
    where seq >= lower(numbers) and seq < upper(numbers) and numbers @> seq and coalesce(queue = of_queue, true);
end $$;

-- Deletes the dedupe keys and replace keys that these messages of one block hold. Rows are read only if keys are in use.
create function afterword.delete_keys(numbers int8multirange) returns void language plpgsql as $$
begin
    if exists (select from afterword.dedupe) then
        delete from afterword.dedupe where ctid = any (array(
            select held.ctid from afterword.log_between(lower(numbers), upper(numbers)) m, lateral (
                select ctid from afterword.dedupe
                where queue = afterword.key_scope(m.queue, m.topic) and key = m.dedupe_key and id = m.id offset 0) held
            where m.dedupe_key is not null and numbers @> m.seq));
    end if;
    -- A replace key that is locked belongs to a business transaction that is replacing or cancelling it.
    if exists (select from afterword.replaceable) then
        delete from afterword.replaceable where ctid = any (array(
            select held.ctid from afterword.log_between(lower(numbers), upper(numbers)) m, lateral (
                select ctid from afterword.replaceable
                where queue = afterword.key_scope(m.queue, m.topic) and key = m.replace_key and seq = m.seq
                for update skip locked) held
            where m.replace_key is not null and numbers @> m.seq));
    end if;
end $$;

-- Deletes these rows of one block, wherever they are stored, and takes them off the list of garbage.
create function afterword.delete_rows(numbers int8multirange) returns void language plpgsql as $$
declare
    first constant bigint := lower(numbers);
    rest constant int8multirange := afterword.garbage_in_block(first) - numbers;
begin
    delete from afterword.log
    where afterword.segment_of(seq) = afterword.segment_of(first) and seq >= first and seq < upper(numbers)
        and numbers @> seq;
    delete from afterword.log_carried where seq >= first and seq < upper(numbers) and numbers @> seq;
    if isempty(rest) then
        delete from afterword.garbage where block = afterword.block_start(first);
    else
        update afterword.garbage set seqs = rest where block = afterword.block_start(first) and seqs <> rest;
    end if;
end $$;

-- Makes garbage of those of these rows of one block that no queue names any more. Carried rows are deleted at once,
-- because their table is never truncated.
create function afterword.release_rows(numbers int8multirange) returns void language plpgsql as $$
declare
    unused int8multirange := numbers - afterword.named_in_block(lower(numbers), null);
begin
    if isempty(unused) then
        return;
    end if;
    perform afterword.delete_keys(unused);
    with deleted as (
        delete from afterword.log_carried where seq >= lower(unused) and seq < upper(unused) and unused @> seq
        returning seq)
    select unused - coalesce(range_agg(int8range(seq, seq + 1)), '{}') into unused from deleted;
    insert into afterword.garbage as g (block, seqs)
    select afterword.block_start(lower(unused)), unused where not isempty(unused)
    on conflict (block) do update set seqs = g.seqs + excluded.seqs;
end $$;

-- Deletes up to `most` receipts that these queues got before a time, and returns how many messages they named. With
-- `archived`, it takes only receipts whose messages are all among those numbers. What a subscriber has yet to catch up
-- with stays.
create function afterword.expire(queues text[], before timestamptz, most integer, archived bigint[] default null)
returns bigint language plpgsql set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    allowed constant int8multirange := (select range_agg(int8range(seq, seq + 1)) from unnest(archived) seq);
    -- Receipts are often large. Their size hardly matters, unless each message has a key or a carried row to delete.
    most_messages constant bigint := most * case
        when exists (select from afterword.dedupe) or exists (select from afterword.replaceable) then 1 else 16 end;
    r record;
    owed int8multirange;
    picked tid[] := '{}';
    expired afterword.receipt[];
    messages bigint := 0;
begin
    perform afterword.lock_pruning();
    owed := afterword.left_to_catch_up();
    for r in
        select oldest.* from unnest(queues) name, lateral (
            select ctid as address, size from afterword.receipt
            where queue = name and settled_at < before and (archived is null or allowed @> seqs)
                and isempty(seqs * owed)
            order by settled_at for update skip locked) oldest
        limit most
    loop
        picked := picked || r.address;
        messages := messages + r.size;
        exit when messages >= most_messages;
    end loop;
    with deleted as (delete from afterword.receipt gone where ctid = any (picked) returning gone)
    select array_agg(gone) into expired from deleted;

    perform afterword.delete_failures(range_agg(run), queue)
    from unnest(expired) e, unnest(e.seqs) run group by afterword.block_start(lower(run)), queue;
    perform afterword.release_rows(range_agg(run))
    from unnest(expired) e, unnest(e.seqs) run group by afterword.block_start(lower(run));
    return messages;
end $$;

-- The queues that hold nothing, and about which nothing is recorded. A batch is in one of the four indexes used here.
create view afterword.unused_queue as
select name from afterword.queue q
where paused_at is null and coalesce(unreachable_since < now() - interval '7 days', true)
    and not exists (select from afterword.receipt where queue = q.name offset 0)
    and not exists (select from afterword.subscription where queue = q.name and upper_inf(seqs) offset 0)
    and not exists (select from afterword.batch where queue = q.name and ready_at is not null and not waiting offset 0)
    and not exists (select from afterword.batch where queue = q.name and key_partition is not null offset 0)
    and not exists (select from afterword.batch where queue = q.name and dead_at is not null offset 0)
    and name not in (select distinct queue from afterword.batch where ready_at is not null and waiting);

-- Forgets up to `most` unused queues, and returns how many. A queue's next message makes it known again.
create function afterword.forget_queues(most integer) returns integer language plpgsql as $$
declare
    candidates constant text[] := array(select name from afterword.unused_queue limit most);
    forgotten integer := 0;
begin
    if candidates <> '{}' then
        -- Sealing adds a queue's row only if it finds none, so the row must not go while a pass is under way.
        perform pg_advisory_xact_lock(afterword.lock_id('seal'));
        delete from afterword.queue where paused_at is null and name = any (array(
            select name from afterword.unused_queue where name = any (candidates)));
        get diagnostics forgotten = row_count;
    end if;
    return forgotten;
end $$;
