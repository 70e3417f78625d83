-- A batch names undelivered messages of one queue by their numbers. Sealing makes batches, claiming leases them, and
-- settling turns them into receipts. These are the steps that all three share.

-- Keys hash into partitions. Each partition of a queue is a lane: a line of batches of which only the head may be
-- claimed. A key that must wait, or that would hold the others up, is parked in a lane of its own.
create function afterword.last_key_partition() returns integer language sql immutable
return 15;

create function afterword.key_partition_of(key text) returns integer language sql immutable
return hashtext(key collate "C") & afterword.last_key_partition();

-- The batches of all queues that hold this message.
create function afterword.batches_holding(seq bigint) returns setof afterword.batch language sql stable as $$
    select b.* from (values (1), (16), (256), (8192)) class (width), lateral (
        select * from afterword.batch
        where afterword.width(seqs) = class.width and seqs @> seq
            and lower(seqs) between greatest(seq - class.width + 1, afterword.block_start(seq)) and seq offset 0) b
$$;

create function afterword.receipts_holding(seq bigint) returns setof afterword.receipt language sql stable as $$
    select r.* from (values (1), (16), (256), (8192)) class (width), lateral (
        select * from afterword.receipt
        where afterword.width(seqs) = class.width and seqs @> seq
            and lower(seqs) between greatest(seq - class.width + 1, afterword.block_start(seq)) and seq offset 0) r
$$;

create function afterword.batches_in_block(seq bigint) returns setof afterword.batch language sql stable as $$
    select * from afterword.batch where afterword.width(seqs) in (1, 16, 256, 8192)
        and lower(seqs) between afterword.block_start(seq) and afterword.block_start(seq) + 8191
$$;

create function afterword.receipts_in_block(seq bigint) returns setof afterword.receipt language sql stable as $$
    select * from afterword.receipt where afterword.width(seqs) in (1, 16, 256, 8192)
        and lower(seqs) between afterword.block_start(seq) and afterword.block_start(seq) + 8191
$$;

-- Whoever adds to, takes from or reorders a lane holds this lock.
create function afterword.lock_lanes() returns void language sql
return pg_advisory_xact_lock(afterword.lock_id('lanes'));

-- Lets the head of a lane be claimed. By default it takes its turn by age, so that messages with no key cannot starve it.
create function afterword.advance_lane(
    lane_queue text, lane_partition integer, lane_key text, from_position bigint, ready timestamptz default null)
returns void language plpgsql as $$
begin
    update afterword.batch set ready_at = coalesce(ready, due_at), waiting = false
    where ready_at is null and dead_at is null and id = (
        select id from afterword.batch
        where queue = lane_queue and key_partition = lane_partition and key = lane_key and position >= from_position
        order by position, lower(seqs) limit 1);
end $$;

-- When the first of these messages was first due, given that time of the batch that they come from.
create function afterword.due_of(seqs int8multirange, parent_due timestamptz) returns timestamptz
language plpgsql stable as $$
declare
    first bigint := lower(seqs);
begin
    return greatest(parent_due, (select created_at from afterword.log_row(first)));
end $$;

-- Stores a new batch that is like this one but for its messages and its id.
create function afterword.add_like(model afterword.batch, members int8multirange, new_id uuid)
returns afterword.batch language plpgsql as $$
begin
    model.id := new_id;
    model.seqs := members;
    model.size := afterword.size_of(members);
    model.due_at := afterword.due_of(members, model.due_at);
    insert into afterword.batch values (model.*);
    return model;
end $$;

-- Stores this batch's state with these messages left in it. An empty batch is deleted, and if it was the head of a
-- lane, the next one moves up.
create function afterword.shrink(changed afterword.batch, remaining int8multirange)
returns afterword.batch language plpgsql as $$
begin
    changed.seqs := remaining;
    changed.size := afterword.size_of(remaining);
    if changed.size = 0 then
        delete from afterword.batch where id = changed.id;
        if changed.key_partition is not null and num_nonnulls(changed.ready_at, changed.dead_at) > 0 then
            perform afterword.advance_lane(changed.queue, changed.key_partition, changed.key, changed.position);
        end if;
    else
        changed.due_at := afterword.due_of(remaining, changed.due_at);
        update afterword.batch
        set seqs = remaining, size = changed.size, due_at = changed.due_at, ready_at = changed.ready_at,
            waiting = changed.waiting, token = changed.token, expiries = changed.expiries
        where id = changed.id;
    end if;
    return changed;
end $$;

-- Rows of one block that may share a batch. Delayed rows are grouped by how far off they are: `delay_class` is 0 for
-- those that are due, and grows by one with each fourfold wait. So a million timers make a few thousand batches, and
-- each is split into finer ones as its time comes near.
create type afterword.message_group as (
    queue text, topic text, tenant text, priority integer, key_partition integer, delay_class integer,
    seqs int8multirange, size integer, largest integer, due_at timestamptz, mixed boolean);

-- Reads the rows that have these numbers, in the caller's snapshot, and groups them. What is due by `moment` counts
-- as due, so a replay, which ignores delays, passes infinity.
create function afterword.group_rows(wanted int8multirange, moment timestamptz default clock_timestamp())
returns afterword.message_group[] language plpgsql stable
-- The planner expects few rows and would sort them, which takes twice as long as hashing when there are keys.
set enable_sort = off set jit = off as $$
declare
    groups afterword.message_group[] := '{}';
    visited integer := 0;
    start bigint := lower(wanted);
begin
    -- One segment at a time, because a statement that knows its segment does not open the others.
    while start < upper(wanted) and visited < 8 loop
        groups := groups || array(
            select row(queue, topic, tenant, top_priority, key_partition, delay_class,
                case when size = last - first + 1 then afterword.numbers(first, last + 1)
                    else (select range_agg(int8range(seq, seq + 1)) from unnest(members) seq) end,
                size, largest, due_at, delay_class > 0 and mixed)::afterword.message_group
            from (
                select queue, topic, tenant, key_partition, delay_class, max(priority) as top_priority,
                    min(seq) as first, max(seq) as last, count(*) as size, array_agg(seq) as members,
                    max(bytes) as largest, min(due_at) as due_at,
                    min(due_at) <> max(due_at) or min(priority) <> max(priority) as mixed
                from unnest(wanted) run, lateral (
                    -- A copy that replay made has both a queue and a topic, and goes with the rest of its queue.
                    select seq, queue, case when queue is null then topic end as topic,
                        case when queue is null then tenant end as tenant, priority,
                        afterword.key_partition_of(key) as key_partition,
                        case when moment = 'infinity' then created_at else greatest(created_at, deliver_at) end as due_at,
                        case when deliver_at > moment
                            then ceil(ln(date_part('epoch', deliver_at - moment) * 100 + 1) / ln(4::float8))::integer
                            else 0 end as delay_class,
                        octet_length(payload) + coalesce(octet_length(headers::text), 0) as bytes
                    from afterword.retained
                    where afterword.segment_of(seq) = afterword.segment_of(start)
                        and seq >= lower(run) and seq < upper(run) offset 0) m
                group by afterword.block_start(seq), queue, topic, tenant, key_partition, delay_class,
                    case when delay_class = 0 then priority end) grouped);
        start := afterword.segment_end(start);
        visited := visited + 1;
    end loop;
    return groups;
end $$;

-- Joins the groups that belong in one batch, whatever their topics, and puts all into `into_queue` if that is given.
-- A key's messages stay in order only if no two batches that join a lane together overlap.
create function afterword.merge_groups(groups afterword.message_group[], into_queue text default null)
returns afterword.message_group[] language plpgsql immutable as $$
begin
    return array(
        select row(coalesce(into_queue, queue), null, null, max(priority), key_partition, delay_class, range_agg(run),
            afterword.size_of(range_agg(run)), max(largest), min(due_at),
            delay_class > 0 and (bool_or(mixed) or min(due_at) <> max(due_at) or min(priority) <> max(priority))
            )::afterword.message_group
        from unnest(groups) g, unnest(g.seqs) run
        group by afterword.block_start(lower(g.seqs)), coalesce(into_queue, queue), key_partition, delay_class,
            case when delay_class = 0 then priority end);
end $$;

-- Records a position below which a queue's partitions are empty. Under an old snapshot, the search for a lane's head
-- would otherwise walk over all that was delivered since. It moves in long strides, because the versions of the
-- queue's row pile up under that snapshot too.
create function afterword.raise_lanes_from(queue_name text, newest bigint) returns void language plpgsql as $$
declare
    stride constant integer := 64;
    so_far bigint := (select lanes_from from afterword.queue where name = queue_name);
    oldest bigint;
begin
    if newest > so_far + stride then
        select min(position) into oldest from generate_series(0, afterword.last_key_partition()) number, lateral (
            select position from afterword.batch
            where queue = queue_name and key_partition = number and key = '' and position >= so_far
            order by position limit 1) head;
        update afterword.queue set lanes_from = oldest where name = queue_name and oldest > so_far + stride;
    end if;
end $$;

-- Scattered numbers take room, and each split of a batch rewrites them, so large scattered groups are cut up.
create function afterword.is_unwieldy(g afterword.message_group) returns boolean language sql immutable
return (g).size > 1024 and (g).size <> upper((g).seqs) - lower((g).seqs);

create function afterword.cut_groups(groups afterword.message_group[]) returns afterword.message_group[]
language plpgsql stable as $$
begin
    return array(
        select row(queue, topic, tenant, priority, key_partition, delay_class, part.seqs, part.size, largest,
            case when lower(part.seqs) = lower(g.seqs) then due_at else afterword.due_of(part.seqs, due_at) end,
            mixed)::afterword.message_group
        from unnest(groups) g, lateral (
            select g.seqs, g.size where not afterword.is_unwieldy(g)
            union all
            select range_agg(run), sum(upper(run) - lower(run))::integer from unnest(g.seqs) with ordinality runs (run, n)
            where afterword.is_unwieldy(g) group by (n - 1) / 512) part);
end $$;

-- Stores groups as batches. Those with keys join their lanes at `lane_position`. Lag counts from `not_before` at the
-- earliest, which suits messages that reach a queue long after they were staged.
create function afterword.add_batches(
    groups afterword.message_group[], lane_position bigint,
    not_before timestamptz default null, are_replayed boolean default false)
returns void language plpgsql as $$
declare
    g afterword.message_group;
    keyed boolean := false;
    unwieldy boolean := false;
begin
    -- Setting a statement up costs more than running it on a few messages, so what is seldom needed stands apart.
    foreach g in array coalesce(groups, '{}') loop
        keyed := keyed or g.key_partition is not null;
        unwieldy := unwieldy or afterword.is_unwieldy(g);
    end loop;
    if keyed then
        perform afterword.lock_lanes();
    end if;
    if unwieldy then
        groups := afterword.cut_groups(groups);
    end if;
    if exists (select from unnest(groups) added where not exists (
            select from afterword.queue where name = added.queue and (ordered or added.key_partition is null))) then
        insert into afterword.queue (name, ordered)
        select queue, bool_or(key_partition is not null) from unnest(groups) group by queue order by queue
        on conflict (name) do update set ordered = true where excluded.ordered and not queue.ordered;
    end if;
    insert into afterword.batch (
        id, queue, priority, seqs, size, largest, due_at, ready_at, waiting, mixed, replayed, key_partition, key, position)
    select afterword.new_id(), queue, priority, seqs, size, largest, greatest(not_before, due_at),
        case when delay_class > 0 then due_at when key_partition is null then statement_timestamp() end,
        delay_class > 0, mixed, are_replayed, key_partition,
        case when key_partition is not null then '' end, case when key_partition is not null then lane_position end
    from unnest(groups);
    if keyed then
        perform afterword.advance_lane(queue, key_partition, '', lanes_from, statement_timestamp())
        from (select distinct queue, key_partition from unnest(groups) where key_partition is not null) lanes
        join afterword.queue on name = lanes.queue;
        perform afterword.raise_lanes_from(queue, lane_position)
        from (select distinct queue from unnest(groups) where key_partition is not null) queues;
    end if;
end $$;
