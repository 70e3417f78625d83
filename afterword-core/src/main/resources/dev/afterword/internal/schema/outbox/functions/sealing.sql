-- New log rows that may share parcels.
create type afterword.bundle as (
    queue text, priority integer, slot integer, deliver_at timestamptz, staged_at timestamptz, largest integer,
    first bigint, last bigint, members bigint[]);

-- Whoever moves the cursor holds this.
create function afterword.seal_lock() returns bigint language sql stable
return 'afterword.cursor'::regclass::oid::bigint;

-- Keeps the search for a slot's head from walking over all that was sent since an old snapshot began. It moves in
-- long strides, as the versions of the queue's row pile up under that snapshot too.
create function afterword.raise_lanes_from(queue_name text, newest bigint) returns void language plpgsql as $$
declare
    stride constant integer := 64;
    so_far bigint := (select lanes_from from afterword.queue where name = queue_name);
    oldest bigint;
begin
    if newest > so_far + stride then
        select min(place) into oldest from generate_series(0, afterword.last_slot()) each_slot, lateral (
            select place from afterword.parcel
            where queue = queue_name and slot = each_slot and key = '' and place >= so_far order by place limit 1) head;
        update afterword.queue set lanes_from = oldest where name = queue_name and oldest > so_far + stride;
    end if;
end $$;

create function afterword.add_parcels(bundles afterword.bundle[], lane_place bigint) returns int8multirange[]
language plpgsql as $$
declare
    keyed boolean := exists (select from unnest(bundles) where slot is not null);
    added int8multirange[];
begin
    if keyed then
        perform afterword.lock_lanes();
    end if;
    with known as (
        insert into afterword.queue (name, ordered)
        select queue, bool_or(slot is not null) from unnest(bundles) b
        where not exists (select from afterword.queue q where q.name = b.queue and (q.ordered or b.slot is null))
        group by queue
        on conflict (name) do update set ordered = queue.ordered or excluded.ordered
    ), parcels as (
        insert into afterword.parcel (id, queue, priority, seqs, size, largest, due_at, ready_at, slot, key, place)
        select afterword.new_id(), queue, priority, seqs, size, largest,
            case when lower(seqs) = first then greatest(staged_at, deliver_at)
                else afterword.due_of(seqs, deliver_at) end,
            case when slot is null then greatest(statement_timestamp(), deliver_at) end,
            slot, case when slot is not null then '' end, case when slot is not null then lane_place end
        from unnest(bundles) b, lateral (
            select int8multirange(int8range(first, last + 1)) as seqs, cardinality(members) as size
            where cardinality(members) = last - first + 1
            union all
            -- Scattered numbers take room, and each split rewrites them, so such parcels are kept small.
            select range_agg(int8range(seq, seq + 1)), count(*)
            from (select seq, row_number() over (order by seq) - 1 as n from unnest(members) seq) numbered
            where cardinality(members) <> last - first + 1
            group by n / 512) cut
        returning seqs
    )
    select array_agg(seqs) into added from parcels;
    if keyed then
        perform afterword.advance_lane(queue, slot, '', lanes_from, statement_timestamp())
        from (select distinct queue, slot from unnest(bundles) where slot is not null) lanes
        join afterword.queue on name = lanes.queue;
        perform afterword.raise_lanes_from(queue, lane_place)
        from (select distinct queue from unnest(bundles) where slot is not null) queues;
    end if;
    return added;
end $$;

-- Turns up to `most` newly visible log rows into parcels. It must be first in a READ COMMITTED transaction.
-- `more` asks for another pass at once; `high` is the cursor, which shows what other relays have sealed.
create function afterword.seal(most integer, out sealed integer, out more boolean, out high bigint)
language plpgsql as $$
#variable_conflict use_column
declare
    previous record;
    old_high bigint;
    new_version bigint;
    last_read bigint;
    look pg_snapshot;
    probed afterword.gap[];
    bundles afterword.bundle[];
    added int8multirange[];
    seen int8multirange := '{}';
    gaps_unread boolean;
begin
    sealed := 0;
    more := not pg_try_advisory_xact_lock(afterword.seal_lock());
    select version, high, looked, xmin = written_by::xid as native into previous
    from afterword.cursor order by version desc limit 1;
    old_high := coalesce(previous.high, 0);
    seal.high := old_high;
    if more then
        return;
    end if;
    if not previous.native then
        -- These transaction ids are another cluster's. Start the gaps' horizons anew.
        update afterword.gap set horizon = pg_current_xact_id();
        insert into afterword.cursor values (previous.version + 1, old_high, null, pg_current_xact_id());
        more := true;
        return;
    end if;

    -- Gaps and tail in one snapshot, in order and under one limit: two reads could reorder a key.
    with suspect as materialized (
        -- A gap can have filled only if a transaction below its horizon has ended since the last look.
        select * from afterword.gap where horizon >= coalesce(least(pg_snapshot_xmax(previous.looked), (
            select xid from pg_snapshot_xip(previous.looked) xid
            where pg_visible_in_snapshot(xid, pg_current_snapshot()) order by xid limit 1)), '0')
    ), fresh as (
        (select late.* from suspect, lateral (
            select * from afterword.sealable where seq >= lower(seqs) and seq < upper(seqs) order by seq limit most) late
         order by seq)
        union all
        (select * from afterword.sealable where seq > old_high order by seq)
        order by seq limit most
    ), bundled as (
        select queue, priority, slot, deliver_at, min(created_at) as staged_at, max(bytes) as largest,
            min(seq) as first, max(seq) as last, array_agg(seq) as members
        from fresh group by queue, priority, slot, deliver_at, afterword.block_start(seq)
    )
    select array_agg(bundled::afterword.bundle), coalesce(sum(cardinality(members)), 0), max(last),
        array(select suspect::afterword.gap from suspect), pg_current_snapshot()
    into bundles, sealed, last_read, probed, look from bundled;

    if sealed = 0 and cardinality(probed) < 100
            and not exists (select from unnest(probed) where horizon <= pg_snapshot_xmin(look)) then
        return;
    end if;
    -- A horizon is an id assigned after the read, and so higher than that of any writer the read missed.
    if pg_current_xact_id_if_assigned() is not null then
        raise 'seal must be first in its transaction';
    end if;
    -- A writer that commits asynchronously may not be durable yet, and then its message must not be sent. Parcels
    -- become visible only once this commit is durable, which it need not wait for if all that it saw is on disk.
    perform set_config('synchronous_commit', case
        when current_setting('synchronous_standby_names') <> '' then 'on'
        when to_regproc('aurora_version') is not null then 'on' -- which refuses questions about the WAL
        when pg_current_wal_flush_lsn() >= pg_current_wal_insert_lsn() then 'off'
        else 'on' end, true);
    new_version := coalesce(previous.version, 0) + 1;
    more := sealed = most;
    gaps_unread := more and last_read <= old_high;
    seal.high := greatest(old_high, last_read);
    if sealed > 0 then
        added := afterword.add_parcels(bundles, new_version);
    end if;

    if cardinality(probed) > 0 or sealed <> seal.high - old_high then
        select coalesce(range_agg(run), '{}') into seen from unnest(added) seqs, unnest(seqs) run;
        with changed as (
            select p.*, horizon <= pg_snapshot_xmin(look) and not gaps_unread as ended
            from unnest(probed) p
            where seen && seqs or horizon <= pg_snapshot_xmin(look) and not gaps_unread
        ), dropped as (
            delete from afterword.gap g
            where g.horizon = any (array(select distinct horizon from changed))
                and (seen && g.seqs or g.horizon <= pg_snapshot_xmin(look) and not gaps_unread)
        )
        insert into afterword.gap
        select unnest(range_agg(seqs) - seen), horizon from changed where not ended group by horizon
        union all
        select unnest(int8multirange(int8range(old_high + 1, seal.high + 1)) - seen), pg_current_xact_id();
    end if;
    insert into afterword.cursor
    values (new_version, seal.high, case when gaps_unread then previous.looked else look end, pg_current_xact_id());
end $$;

create view afterword.sealable as
select seq, queue, priority, afterword.slot_of(key) as slot, deliver_at, created_at,
    octet_length(payload) + coalesce(octet_length(headers::text), 0) as bytes
from afterword.log;

-- Log rows that no relay has looked at yet.
create view afterword.unsealed as
select * from afterword.log where seq > (select high from afterword.sealed_up_to())
union all
select log.* from afterword.gap, lateral (
    select * from afterword.log where seq >= lower(seqs) and seq < upper(seqs) offset 0) log;
