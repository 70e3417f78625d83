-- Replay, discard and prune. The caller picks messages without a lock, so each function checks again that a message
-- is where it was, and has been since before `before`.

-- Takes these messages out of their receipts, and returns those that it got.
create function afterword.take_settled(wanted bigint[], before timestamptz, pruning boolean) returns bigint[]
language plpgsql as $$
declare
    runs int8multirange := (select range_agg(int8range(seq, seq + 1)) from unnest(wanted) seq);
    locked tid[];
    taken bigint[];
begin
    -- A statement of its own: after a wait, the row that is locked can be newer than the statement's snapshot.
    execute format($lock$
        select array_agg(r.ctid)
        from (select afterword.block_start(seq) as start, min(seq) as first, max(seq) as last
              from unnest($1) seq group by 1 order by 1) block,
            lateral (
                select ctid from afterword.receipt
                where afterword.width(seqs) in (1, 16, 256, 8192) and ($4 or not discarded) and lower(seqs) between start and last and upper(seqs) > first
                    and (settled_at < $3) is true and exists (select from unnest(seqs) run where $2 && run)
                order by lower(seqs) for update %s) r
        $lock$, case when pruning then 'skip locked' end)
    into locked using wanted, runs, before, pruning;

    with split as materialized (
        select r.ctid as place, cut.* from afterword.receipt r, lateral (
            select array_agg(seq) filter (where runs @> seq) as leaving,
                range_agg(int8range(seq, seq + 1)) filter (where not runs @> seq) as rest
            from afterword.members(r.seqs) seq) cut
        where r.ctid = any (locked)
    ), emptied as (
        delete from afterword.receipt where ctid = any (array(select place from split where rest is null))
    ), shrunk as (
        update afterword.receipt r set seqs = rest, size = r.size - cardinality(leaving)
        from split where r.ctid = place and rest is not null
    )
    select array_agg(seq) into taken from split, unnest(leaving) seq;
    return coalesce(taken, '{}');
end $$;

-- Locks the batches of those of these messages that are dead letters.
create function afterword.lock_dead(wanted bigint[], before timestamptz) returns afterword.batch[]
language plpgsql as $$
begin
    return array(
        select dead.p from (select unnest(wanted) as seq order by 1) w, lateral (
            select p from afterword.batch p
            where afterword.width(seqs) = 1 and lower(seqs) = seq and (dead_at < before) is true for update) dead);
end $$;

create function afterword.any_keyed(wanted bigint[]) returns boolean language sql stable
return exists (select from afterword.retained where seq = any (wanted) and key is not null);

-- Seals, and keeps the cursor locked. False if more is left, for another transaction.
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

-- Returns how many it replayed, or null if it must be called again. It must be first in a READ COMMITTED transaction.
create function afterword.replay(wanted bigint[], sent boolean, before timestamptz) returns integer
language plpgsql as $$
declare
    tail bigint;
    dead afterword.batch[] := '{}';
    loose bigint[];
    in_place integer := 0;
begin
    if afterword.any_keyed(wanted) then
        -- A key's tail is after all that has committed, and a new cursor version is a place after all that is sealed.
        if not afterword.seal_all() then
            return null;
        end if;
        tail := afterword.next_position();
        perform afterword.lock_lanes();
    end if;

    if sent then
        loose := afterword.take_settled(wanted, before, false);
    else
        dead := afterword.lock_dead(wanted, before);
        update afterword.batch
        set dead_at = null, attempts = 0, expiries = 0, replayed = true, due_at = clock_timestamp(),
            status_code = null, error = null, cause = null
        where id = any (array(select id from unnest(dead) where key_partition is not null));
        get diagnostics in_place = row_count;
        perform afterword.advance_lane(queue, key_partition, key, position) from unnest(dead) where key_partition is not null;
        delete from afterword.batch where id = any (array(select id from unnest(dead) where key_partition is null));
        loose := array(select lower(seqs) from unnest(dead) where key_partition is null);
    end if;

    perform afterword.add_batches(
        afterword.group_rows((select range_agg(int8range(seq, seq + 1)) from unnest(loose) seq), 'infinity'), tail, statement_timestamp(), true);
    perform afterword.announce();
    return in_place + cardinality(loose);
end $$;

-- Returns the messages that it discarded.
create function afterword.discard(wanted bigint[], before timestamptz) returns bigint[] language plpgsql as $$
declare
    dead afterword.batch[];
begin
    if afterword.any_keyed(wanted) then
        perform afterword.lock_lanes();
        perform afterword.announce();
    end if;
    dead := afterword.lock_dead(wanted, before);
    delete from afterword.batch where id = any (array(select id from unnest(dead)));
    insert into afterword.receipt (settled_at, size, discarded, queue, seqs)
    select clock_timestamp(), 1, true, queue, seqs from unnest(dead);
    perform afterword.advance_lane(queue, key_partition, key, position, clock_timestamp()) from unnest(dead) where key_partition is not null;
    return array(select lower(seqs) from unnest(dead));
end $$;

-- Stages a copy of each message, with no delay or dedupe key, and returns the new ids.
create function afterword.copy(wanted bigint[]) returns setof uuid language plpgsql as $$
begin
    return query
    select afterword.stage(queue, payload, key => key, priority => priority, headers => headers::jsonb,
        content_type => coalesce(content_type, 'application/json'))
    from (select * from afterword.retained where seq = any (wanted) order by seq offset 0) original;
end $$;

-- Makes up to `most` batches that wait for a time ready now, and returns how many messages that was. Like replay, it
-- may return null, and must be first in its transaction.
create function afterword.hasten(of_queue text, most integer, before timestamptz) returns bigint language plpgsql as $$
declare
    hastened bigint;
begin
    if not afterword.seal_all() then
        return null;
    end if;
    perform afterword.lock_lanes();
    with changed as (
        update afterword.batch set waiting = false, mixed = false, ready_at = statement_timestamp(), due_at = least(due_at, statement_timestamp())
        where id = any (array(
            select id from afterword.batch p
            where (of_queue is null or queue = of_queue) and ready_at > statement_timestamp() and token is null
                -- What has failed again since the start keeps its new backoff.
                and not exists (select from afterword.failure where seq = lower(p.seqs) and failed_at > before)
            limit most for update))
        returning size)
    select coalesce(sum(size), 0) into hastened from changed;
    perform afterword.announce();
    return hastened;
end $$;
