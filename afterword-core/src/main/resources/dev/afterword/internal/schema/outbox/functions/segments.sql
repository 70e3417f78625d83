-- Collection frees the space of garbage. Deleting rows writes as much WAL as inserting them did, so a busy log is
-- emptied a segment at a time: writers move on to another, the few rows that are still needed are carried out, and the
-- rest is truncated. The class GarbageCollector decides when; these functions make each step safe.

create function afterword.current_segment() returns bigint language sql
return afterword.segment_of(afterword.next_number() - 1);

create function afterword.is_free_segment(segment bigint) returns boolean language sql
return pg_relation_size(('afterword.log_' || segment)::regclass) = 0;

-- Each segment, with the age of its first row and of its oldest garbage.
create function afterword.segments()
returns table (segment integer, is_current boolean, is_free boolean, age interval, garbage bigint, garbage_age interval)
language sql as $$
    select number, number = afterword.current_segment(), afterword.is_free_segment(number),
        (select now() - created_at from afterword.log where afterword.segment_of(seq) = number order by seq limit 1),
        coalesce(g.size, 0), now() - g.since
    from generate_series(0, 7) number left join (
        select afterword.segment_of(block) as segment, sum(afterword.size_of(seqs)) as size, min(since) as since
        from afterword.garbage group by 1) g on g.segment = number
$$;

-- The numbers of a segment's rows that are not garbage. It goes from block to block, and reads no row of garbage.
create function afterword.survivors(segment integer) returns setof bigint language sql stable as $$
    with recursive block (start) as (
        (select afterword.block_start(seq) from afterword.log
         where afterword.segment_of(seq) = segment order by seq limit 1)
        union all
        select later.start from block, lateral (
            select afterword.block_start(seq) as start from afterword.log
            where afterword.segment_of(seq) = segment and seq >= block.start + 8192 order by seq limit 1) later)
    select m.seq
    from block, unnest(afterword.numbers(start, start + 8192) - afterword.garbage_in_block(start)) run, lateral (
        select seq from afterword.log
        where afterword.segment_of(seq) = segment and seq >= lower(run) and seq < upper(run) offset 0) m
$$;

-- Sends writers from this segment on to the next free one, and returns whether they have left it. The cursor takes the
-- jump in numbers as one gap.
create function afterword.close_segment(segment integer) returns boolean language plpgsql as $$
declare
    start bigint;
begin
    perform afterword.lock_pruning();
    perform pg_advisory_xact_lock(afterword.lock_id('sequence'));
    start := afterword.next_number() - 1;
    if afterword.segment_of(start) <> segment then
        return true;
    end if;
    for other in 1..7 loop
        start := afterword.segment_end(start);
        if afterword.is_free_segment(afterword.segment_of(start)) then
            perform setval('afterword.log_seq', start);
            return true;
        end if;
    end loop;
    return false;
end $$;

-- Moves up to `most` survivors, of about 16 MiB in all, to log_carried, and returns how many.
create function afterword.carry_survivors(from_segment integer, most integer) returns integer language plpgsql as $$
declare
    m record;
    locked bigint[] := '{}';
    bytes bigint := 0;
    carried integer;
begin
    perform afterword.lock_pruning();
    for m in
        select free.* from afterword.survivors(from_segment) number, lateral (
            select seq, octet_length(payload) as size from afterword.log
            where afterword.segment_of(seq) = from_segment and seq = number for update skip locked) free
        limit most
    loop
        locked := locked || m.seq;
        bytes := bytes + m.size;
        exit when bytes >= 16 << 20;
    end loop;
    -- A relay knows a withdrawn message by the lock that its canceller left on the row, which a copy would not have.
    -- This is a statement of its own, so that it sees a canceller that committed just before the row was locked.
    locked := array(select unnest(locked) except select seq from afterword.withdrawal where seq = any (locked));
    with moved as (
        delete from afterword.log where afterword.segment_of(seq) = from_segment and seq = any (locked) returning *)
    insert into afterword.log_carried select * from moved;
    get diagnostics carried = row_count;
    if carried > 0 then
        insert into afterword.carry values (from_segment, pg_current_xact_id())
        on conflict (segment) do update set carried_by = excluded.carried_by;
    end if;
    return carried;
end $$;

-- Whether a snapshot from before the last carry may still be in use, here or on a standby that reports its snapshots.
-- After a TRUNCATE it would find the carried rows in neither table, and a backup would lose them.
create function afterword.carry_is_unseen(from_segment integer) returns boolean language plpgsql as $$
begin
    return exists (
        select from afterword.carry, (
            select backend_xmin from pg_stat_activity
            where pid <> pg_backend_pid() and usesysid is not null and coalesce(datname = current_database(), true)
            union all
            select xmin from pg_replication_slots where active) snapshot (oldest)
        -- A negative age is that of an id from another cluster, which came with a restore.
        where segment = from_segment and age(carried_by::xid) between 0 and age(oldest));
end $$;

-- Empties a segment that holds only garbage. Returns false if that is not safe or possible just now. It has the owner's
-- rights, because a relay's role may delete rows but not truncate.
create function afterword.truncate_segment(number integer) returns boolean language plpgsql security definer
set search_path = pg_catalog, pg_temp set lock_timeout = '2s' as $$
begin
    if not has_table_privilege(coalesce(nullif(current_setting('role'), 'none'), session_user), 'afterword.log', 'delete')
    then
        raise insufficient_privilege using message = 'permission denied for table log';
    end if;
    if current_setting('transaction_isolation') <> 'read committed' then
        raise 'truncate_segment needs READ COMMITTED, to see the rows that were written while it waited';
    end if;
    perform afterword.lock_pruning();
    if number = afterword.current_segment() or afterword.carry_is_unseen(number) then
        return false;
    end if;
    -- Nobody queues behind this first lock. Waiting for it makes an autovacuum of the segment give way after a second.
    execute format('lock table afterword.log_%s in share update exclusive mode', number);
    -- A backup or an open writer keeps the second lock away. Readers do queue behind it, hence the short timeout.
    perform set_config('lock_timeout', '50ms', true);
    execute format('lock table afterword.log_%s in access exclusive mode', number);
    if exists (select from afterword.survivors(number)) then
        return false;
    end if;
    execute format('truncate afterword.log_%s', number);
    delete from afterword.garbage where afterword.segment_of(block) = number;
    delete from afterword.carry where segment = number;
    return true;
exception when lock_not_available then
    return false;
end $$;

-- Deletes up to `most` rows of a segment's garbage one by one, and returns how many.
create function afterword.delete_garbage(segment integer, most integer) returns integer language plpgsql as $$
declare
    numbers int8multirange;
    deleted integer := 0;
begin
    perform afterword.lock_pruning();
    for numbers in select seqs from afterword.garbage where afterword.segment_of(block) = segment order by block loop
        numbers := afterword.first_of(numbers, most - deleted);
        perform afterword.delete_rows(numbers);
        deleted := deleted + afterword.size_of(numbers);
        exit when deleted >= most;
    end loop;
    return deleted;
end $$;
