-- Sealing turns newly committed rows into batches. Numbers are drawn before the commit, so they do not become visible
-- in order: the cursor is the highest sealed number, plus the gaps below it whose writers may still be running.

-- Under a backlog, picks the newest rows of other queues and topics than those being worked through, so that one
-- writer's million messages do not delay everybody's. A row stays behind if an earlier one of its key does.
create function afterword.rows_to_expedite(
    unread int8multirange, high bigint, backlog afterword.message_group[]) returns int8multirange
language plpgsql stable as $$
declare
    window_size constant integer := 1000;
    busy text[] := array(select distinct afterword.key_scope(queue, topic) from unnest(backlog));
    window_start bigint := greatest(high + 1, lower(unread));
    edge record;
begin
    select seq, afterword.key_scope(queue, topic) as scope into edge from afterword.retained
    where seq >= window_start order by seq desc offset window_size limit 1;
    if found then
        -- Whatever fills the whole window is another backlog, and waits its turn.
        window_start := edge.seq + 1;
        busy := busy || edge.scope;
    end if;
    return coalesce((
        select range_agg(int8range(seq, seq + 1)) from afterword.retained m
        where seq >= window_start and afterword.key_scope(queue, topic) <> all (busy) and (key is null or not exists (
            select from afterword.retained earlier
            where key = m.key and seq >= lower(unread) and seq < m.seq and unread @> seq
                and (seq < window_start or afterword.key_scope(queue, topic) = any (busy))))), '{}');
end $$;

-- Reads up to `most` new rows: first those that have appeared in gaps, then those above the cursor. The function is
-- stable, so all its statements share one snapshot; with two, a key's later message could be found before its earlier.
create function afterword.find_new_rows(
    most integer, high bigint, looked pg_snapshot,
    out groups afterword.message_group[], out look pg_snapshot,
    out probed_from xid8, -- the gaps with this horizon or a later one were read
    out gaps_read_to bigint, -- null if they were read to the end
    out gaps_changed boolean, -- whether the gaps are worth storing again even if no row was found
    out more boolean)
language plpgsql stable as $$
declare
    gaps int8multirange := '{}';
    first bigint := high + 1;
    drawn bigint := pg_sequence_last_value('afterword.log_seq');
    wanted int8multirange;
begin
    look := pg_current_snapshot();
    gaps_changed := false;
    probed_from := coalesce(pg_snapshot_xmin(looked), '0');
    if exists (select from afterword.gap where horizon >= probed_from) then
        -- A gap can have filled only if a transaction below its horizon has ended since the last look.
        probed_from := coalesce(least(pg_snapshot_xmax(looked), (
            select xid from pg_snapshot_xip(looked) xid where pg_visible_in_snapshot(xid, look) order by xid limit 1)), '0');
        select coalesce(range_agg(seqs), '{}'), count(*) >= 100 or bool_or(horizon <= pg_snapshot_xmin(look)) is true
        into gaps, gaps_changed from afterword.gap where horizon >= probed_from;
        if upper(gaps) - lower(gaps) > most then
            select late.seq into gaps_read_to from unnest(gaps) run, lateral (
                select seq from afterword.retained where seq >= lower(run) and seq < upper(run) order by seq) late
            offset most limit 1;
        end if;
    end if;

    if gaps_read_to is not null then
        wanted := gaps * afterword.numbers(null, gaps_read_to);
        more := true;
    else
        if drawn > high + most then
            first := (select min(seq) from afterword.retained where seq > high);
        end if;
        wanted := case when first is null or drawn = high then gaps else gaps + afterword.numbers(first, first + most) end;
        more := coalesce(drawn >= first + most, false);
    end if;
    groups := afterword.group_rows(wanted);
    if more then
        groups := groups || afterword.group_rows(afterword.rows_to_expedite(
            (gaps + afterword.numbers(high + 1, null)) * afterword.numbers(upper(wanted), null), high, groups));
    end if;
end $$;

-- Stores the gaps as a pass leaves them. `seen` is what it sealed, and `passed` is what the cursor moved over.
create function afterword.store_gaps(
    seen int8multirange, passed int8multirange, probed_from xid8, read_to bigint, oldest_running xid8)
returns void language plpgsql as $$
declare
    read constant int8range := int8range(null, read_to);
begin
    -- A gap is forgotten once it was read under a snapshot in which all its possible writers had ended.
    with changed as (
        delete from afterword.gap
        where horizon >= probed_from and seqs && read and (horizon <= oldest_running or seen && seqs)
        returning case when horizon <= oldest_running then seqs - read else seqs end as seqs, horizon
    )
    -- One subtraction serves them all, under the latest of their horizons: a later horizon is always safe.
    insert into afterword.gap
    select unnest(range_agg(seqs) - seen), (array_agg(horizon order by horizon desc))[1] from changed
    union all
    -- A horizon is an id assigned after the read, and so higher than that of any writer that the read missed.
    select unnest(passed - seen), pg_current_xact_id();
end $$;

-- Seals up to about `most` rows. It must be first in a READ COMMITTED transaction. `more` asks for another pass at
-- once; `high` is the cursor, which also shows what other relays have sealed.
create function afterword.seal(most integer, out sealed integer, out more boolean, out high bigint)
language plpgsql as $$
#variable_conflict use_column
declare
    previous record;
    old_high bigint;
    new_version bigint;
    news record;
    groups afterword.message_group[];
    g afterword.message_group;
    published boolean := false;
    found_late boolean := false;
begin
    sealed := 0;
    more := not pg_try_advisory_xact_lock(afterword.lock_id('seal'));
    select version, high, looked, xmin = written_by::xid or high = 0 as native into previous
    from afterword.cursor order by version desc limit 1;
    old_high := coalesce(previous.high, 0);
    new_version := coalesce(previous.version, 0) + 1;
    seal.high := old_high;
    if more then
        return;
    end if;
    if not previous.native then
        -- After a restore the stored transaction ids are another cluster's, so the gaps' horizons start anew.
        update afterword.gap set horizon = pg_current_xact_id();
        insert into afterword.cursor values (new_version, old_high, null, pg_current_xact_id());
        more := true;
        return;
    end if;

    select * into news from afterword.find_new_rows(most, old_high, previous.looked);
    groups := news.groups;
    more := news.more;
    if groups = '{}' and not news.gaps_changed then
        return;
    end if;
    if pg_current_xact_id_if_assigned() is not null then
        raise 'seal must be first in its transaction';
    end if;
    -- A writer that commits asynchronously may not be durable yet, and then its message must not be sent. Batches
    -- become visible only once this commit is durable, which it need not wait for if all that it saw is on disk.
    perform set_config('synchronous_commit', case
        when current_setting('synchronous_standby_names') <> '' then 'on'
        when to_regproc('aurora_version') is not null then 'on' -- Aurora refuses questions about the WAL
        when pg_current_wal_flush_lsn() >= pg_current_wal_insert_lsn() then 'off'
        else 'on' end, true);

    foreach g in array groups loop
        sealed := sealed + g.size;
        seal.high := greatest(seal.high, upper(g.seqs) - 1);
        published := published or g.queue is null;
        found_late := found_late or lower(g.seqs) <= old_high;
    end loop;
    if news.gaps_changed or found_late or sealed <> seal.high - old_high then
        perform afterword.store_gaps(
            (select coalesce(range_agg(run), '{}') from unnest(groups) found, unnest(found.seqs) run),
            afterword.numbers(old_high + 1, seal.high + 1), news.probed_from, news.gaps_read_to,
            pg_snapshot_xmin(news.look));
    end if;
    if sealed > 0 then
        perform afterword.add_batches(case when published then afterword.fan_out(groups) else groups end, new_version);
    end if;
    insert into afterword.cursor values (
        new_version, seal.high, case when news.gaps_read_to is null then news.look else previous.looked end,
        pg_current_xact_id());
end $$;

-- A position in the lanes that comes after all that is sealed. The caller holds the seal lock. It is null after a
-- restore, until seal has dealt with that.
create function afterword.next_position() returns bigint language sql as $$
    insert into afterword.cursor
    select version + 1, high, looked, pg_current_xact_id()
    from (select *, xmin from afterword.cursor order by version desc limit 1) newest where xmin = written_by::xid
    returning version
$$;

-- Whether a row has committed above this number. It costs a small part of a pass, so a relay can ask often.
create function afterword.has_news(high bigint) returns boolean language plpgsql stable
set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    drawn bigint := pg_sequence_last_value('afterword.log_seq');
begin
    if drawn > high then
        return exists (select from afterword.log
            where afterword.segment_of(seq) = afterword.segment_of(drawn) and seq > high);
    end if;
    return false;
end $$;
