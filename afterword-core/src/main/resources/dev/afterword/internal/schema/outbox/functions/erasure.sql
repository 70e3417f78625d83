-- Erasure removes messages in any state, with everything that quotes them. A message is chosen if it meets all the
-- conditions that are not null. With a queue, a published message leaves only that queue, and its row goes once no
-- other subscriber has it.

-- Looks through the first block at or after `start` that may hold a match, and takes no lock. `seqs` includes garbage,
-- whose rows are still on disk, and `messages` counts the rest. `resume` is the next start, or null at the end.
create function afterword.find_erasable(
    of_tenant text, of_queue text, of_key text, of_ids uuid[], start bigint, most integer,
    out seqs int8multirange, out messages integer, out resume bigint)
language plpgsql stable set plan_cache_mode = force_custom_plan as $$
declare
    first bigint;
    garbage int8multirange;
    in_queue int8multirange;
begin
    if of_ids is not null then
        select min(seq) into first from (select seq from afterword.retained where id = any (of_ids) offset 0) named
        where seq >= start;
    else
        select seq into first from afterword.retained
        where seq >= start and (of_key is null or key = of_key) order by seq limit 1;
    end if;
    resume := afterword.block_start(first) + 8192;
    garbage := afterword.garbage_in_block(first);
    if of_queue is not null then
        -- Nothing says any more which queues a published row had once it is garbage, so it always counts as a match.
        in_queue := afterword.named_in_block(first, of_queue) + garbage;
    end if;
    select coalesce(range_agg(int8range(seq, seq + 1)), '{}') into seqs from afterword.log_between(first, resume)
    where (of_tenant is null or tenant = of_tenant) and (of_key is null or key = of_key)
        and (of_ids is null or id = any (of_ids))
        and (of_queue is null or queue = of_queue or queue is null and in_queue @> seq);
    if afterword.size_of(seqs) > most then
        seqs := afterword.first_of(seqs, most);
        resume := upper(seqs);
    end if;
    messages := afterword.size_of(seqs - garbage);
end $$;

-- Takes messages of one block out of the batches and receipts of one queue, or with null of all. A leased batch keeps
-- its lease, and its relay's word on an erased message is ignored.
create function afterword.take_from_queues(numbers int8multirange, of_queue text) returns void language plpgsql as $$
declare
    first constant bigint := lower(numbers);
    holder uuid;
    b afterword.batch;
    r record;
begin
    -- While this waits for a lock, a relay can move a message into a new batch or receipt, so it looks again.
    while not isempty(afterword.named_in_block(first, of_queue) * numbers) loop
        for holder in
            select id from afterword.batches_in_block(first)
            where coalesce(queue = of_queue, true) and not isempty(seqs * numbers) order by id
        loop
            -- Each batch is read only now, because emptying the one before it may have made it the head of its lane.
            select * into b from afterword.batch where id = holder for update;
            continue when not found;
            perform afterword.shrink(b, b.seqs - numbers);
        end loop;
        for r in
            select ctid as address, seqs - numbers as rest from afterword.receipt
            where afterword.width(seqs) in (1, 16, 256, 8192)
                and lower(seqs) between afterword.block_start(first) and upper(numbers) - 1
                and coalesce(queue = of_queue, true) and not isempty(seqs * numbers)
            for update
        loop
            if isempty(r.rest) then
                delete from afterword.receipt where ctid = r.address;
            else
                update afterword.receipt set seqs = r.rest, size = afterword.size_of(r.rest) where ctid = r.address;
            end if;
        end loop;
    end loop;
end $$;

-- Erases these messages of one block from one queue, or with null from all.
create function afterword.erase_numbers(numbers int8multirange, of_queue text) returns void language plpgsql as $$
declare
    first constant bigint := lower(numbers);
    unused int8multirange;
begin
    if isempty(numbers) then
        return;
    end if;
    perform afterword.lock_pruning();
    -- Only business transactions hold these locks, and they may take long, so the wait comes before relays are held up.
    perform from afterword.log_between(first, upper(numbers)) m, lateral (
        select from afterword.replaceable
        where queue = afterword.key_scope(m.queue, m.topic) and key = m.replace_key and seq = m.seq for update) held
    where m.replace_key is not null and numbers @> m.seq;
    perform from afterword.log
    where afterword.segment_of(seq) = afterword.segment_of(first) and seq >= first and seq < upper(numbers)
        and numbers @> seq for update;
    perform from afterword.log_carried where seq >= first and seq < upper(numbers) and numbers @> seq for update;

    delete from afterword.endpoint_attempt
    where message_id in (select m.id from afterword.log_between(first, upper(numbers)) m where numbers @> m.seq)
        and (of_queue is null or of_queue = 'endpoint.' || endpoint);

    perform pg_advisory_xact_lock(afterword.lock_id('seal'));
    perform afterword.lock_lanes();
    perform afterword.take_from_queues(numbers, of_queue);
    perform afterword.delete_failures(numbers, of_queue);
    unused := numbers - afterword.named_in_block(first, null);
    if not isempty(unused) then
        perform afterword.delete_keys(unused);
        delete from afterword.withdrawal where seq >= lower(unused) and seq < upper(unused) and unused @> seq;
        perform afterword.delete_rows(unused);
    end if;
    perform afterword.announce();
end $$;

-- Erases in the caller's transaction, and returns how many messages that was. Relays wait until that transaction ends,
-- so it refuses more than 10,000. The command line and Java take any number, in short transactions.
create or replace function afterword.erase(
    tenant text default null, queue text default null, key text default null, id uuid default null,
    dry_run boolean default false)
returns bigint language plpgsql set enable_seqscan = off set jit = off as $$
declare
    step record;
    start bigint := -1::bigint << 63;
    found_sets int8multirange[] := '{}';
    total bigint := 0;
begin
    if num_nonnulls(tenant, queue, key, id) = 0 then
        raise invalid_parameter_value using message = 'Say what to erase: give a tenant, a queue, a key or an id';
    end if;
    if current_setting('transaction_isolation') <> 'read committed' then
        raise 'erase needs READ COMMITTED, to see where relays have moved the messages';
    end if;
    -- A published message belongs to no queue until it is sealed.
    if queue is not null and exists (
            select from afterword.unsealed m, afterword.subscriptions_of(m.topic, m.tenant) s
            where m.queue is null and s.queue = erase.queue) then
        raise 'Some messages for % have not been seen by a relay yet. Try again, or run `afterword erase`.', queue;
    elsif queue is not null and exists (select from afterword.subscription where caught_up is not null) then
        raise 'A subscriber is still catching up. Try again, or run `afterword erase`.';
    end if;
    while start is not null loop
        select * into step
        from afterword.find_erasable(tenant, queue, key, case when id is not null then array[id] end, start, 8192);
        found_sets := found_sets || step.seqs;
        total := total + step.messages;
        start := step.resume;
    end loop;
    if dry_run then
        return total;
    elsif total > 10000 then
        raise '% messages match, and one transaction may erase 10000. Run `afterword erase`.', total;
    end if;
    perform afterword.erase_numbers(numbers, queue) from unnest(found_sets) numbers;
    insert into afterword.action (store, operator, action, target, messages)
    values ('', session_user, 'erase', concat_ws(', ', 'tenant ' || tenant, 'queue ' || queue,
        case when key is not null then 'one key' end, 'message ' || id), total);
    return total;
end $$;
