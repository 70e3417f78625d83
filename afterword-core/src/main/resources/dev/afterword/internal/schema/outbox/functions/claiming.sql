-- Claiming leases batches to a relay. Read from the bottom up: claim goes through the queues, claim_queue through one
-- queue's batches, and the functions above them prepare one batch.

-- Makes the batches whose delay, backoff or lease has ended claimable, and returns the next few that will end within
-- `look_ahead`. Nothing before `since` is looked at, so dead index entries under an old snapshot are passed only once.
create function afterword.promote_due(since timestamptz, look_ahead interval, most integer)
returns table (queue text, ready_at timestamptz) language plpgsql as $$
#variable_conflict use_column
declare
    moment constant timestamptz := clock_timestamp();
    first timestamptz := (
        select min(ready_at) from afterword.batch where waiting and ready_at between since and moment + look_ahead);
    b afterword.batch;
begin
    if first <= moment then
        -- A crash that undoes this does no harm, but a seal in the same transaction may need the disk.
        if pg_current_xact_id_if_assigned() is null then
            perform set_config('synchronous_commit', 'off', true);
        end if;
        update afterword.batch set waiting = false, ready_at = moment where id = any (array(
            select id from afterword.batch where waiting and ready_at between first and moment and not mixed
            order by ready_at limit 1 + most / 32 for update skip locked));
        for b in
            select * from afterword.batch where waiting and ready_at between first and moment and mixed
            order by ready_at for update skip locked
        loop
            delete from afterword.batch where id = b.id;
            perform afterword.add_batches(afterword.merge_groups(afterword.group_rows(b.seqs), b.queue), null, b.due_at);
            most := most - b.size - 64;
            exit when most <= 0;
        end loop;
    end if;
    if first is not null then
        return query
        select queue::text, ready_at from afterword.batch where waiting and ready_at between first and moment + look_ahead
        order by ready_at limit 16;
    end if;
end $$;

-- The queues that have a batch to claim now or within `look_ahead`. It skips from one to the next in the index, so a
-- queue with nothing to do costs nothing.
create function afterword.queues_with_work(look_ahead interval) returns setof text language plpgsql stable as $$
begin
    return query
    with recursive ready (queue) as (
        select min(queue) from afterword.batch where ready_at is not null and not waiting
        union all
        select (select min(queue) from afterword.batch where ready_at is not null and not waiting and queue > ready.queue)
        from ready where ready.queue is not null)
    select queue::text from ready where queue is not null
    union
    (select queue from afterword.batch where waiting and ready_at <= clock_timestamp() + look_ahead
     order by ready_at limit 10000);
end $$;

-- What a relay can take of one queue. Batches that became ready before `since` are not looked at.
create type afterword.want as (queue text, messages integer, bytes bigint, since timestamptz, skips_dead boolean);

-- The lease that a claim takes, and the numbers of Java's PoisonRule.
create type afterword.claim_terms as (
    token uuid, lease interval, takes_candidates boolean,
    candidate_after integer, most_candidates integer, alone_after integer, dead_after integer, poison_error text);

-- Takes back a batch whose lease ran out. That spends no attempt, unless the poison rule makes it a dead letter.
create function afterword.recover(expired afterword.batch, terms afterword.claim_terms, skips_dead boolean)
returns afterword.batch language plpgsql as $$
declare
    dead afterword.batch := expired;
    first bigint := lower(expired.seqs);
begin
    expired.expiries := expired.expiries + 1;
    expired.token := null;
    expired.ready_at := expired.due_at;
    if expired.expiries < terms.dead_after then
        return afterword.shrink(expired, expired.seqs);
    end if;
    dead.error := terms.poison_error;
    dead.status_code := null;
    dead.attempts := dead.attempts + 1;
    if dead.key_partition is not null then
        dead.key := coalesce((select key from afterword.log_row(first)), dead.key);
    end if;
    perform afterword.add_failed(dead, dead.seqs, null, skips_dead);
    return afterword.shrink(expired, '{}');
end $$;

create function afterword.untried(b afterword.batch) returns boolean language sql immutable
return (b).attempts = 0 and (b).expiries = 0 and (b).token is null and not (b).replayed;

-- Merges the untried batches behind a lane's head into it, up to `most` messages. Every seal adds a batch to the lane,
-- so a lane that gave up only one for each claim would fall ever further behind.
create function afterword.absorb_followers(head afterword.batch, most integer) returns afterword.batch
language plpgsql as $$
declare
    follower afterword.batch;
    line afterword.batch[] := '{}';
    total integer := head.size;
    absorbed uuid[] := '{}';
    -- A position is taken whole or not at all, so that what is merged stays ahead of the rest however it is split.
    next_position bigint;
begin
    if head.size >= most or not afterword.untried(head) then
        return head;
    end if;
    for follower in
        select * from afterword.batch
        where queue = head.queue and key_partition = head.key_partition and key = head.key
            and position >= head.position and id <> head.id
        order by position, lower(seqs)
    loop
        total := total + follower.size;
        if total > most or not afterword.untried(follower)
                or afterword.block_start(lower(follower.seqs)) <> afterword.block_start(lower(head.seqs)) then
            next_position := follower.position;
            exit;
        end if;
        line := line || follower;
    end loop;
    foreach follower in array line loop
        exit when follower.position = next_position;
        absorbed := absorbed || follower.id;
        head.seqs := head.seqs + follower.seqs;
        head.size := head.size + follower.size;
        head.largest := greatest(head.largest, follower.largest);
        head.due_at := least(head.due_at, follower.due_at);
        -- What a partition diverts must line up behind its parked keys, and a parked key must stay ahead of that.
        head.position := case when head.key = '' then follower.position else head.position end;
    end loop;
    if cardinality(absorbed) > 0 then
        delete from afterword.batch where id = any (absorbed);
        update afterword.batch
        set seqs = head.seqs, size = head.size, largest = head.largest, due_at = head.due_at, position = head.position
        where id = head.id;
    end if;
    return head;
end $$;

-- Moves the messages of parked keys out of a partition's head, each key's to the end of its own lane.
create function afterword.divert_parked(head afterword.batch) returns afterword.batch language plpgsql as $$
declare
    first constant bigint := lower(head.seqs);
    follower afterword.batch := head;
    members int8multirange;
    remaining int8multirange := head.seqs;
begin
    follower.ready_at := null;
    follower.token := null;
    for follower.key, members in
        select m.key, range_agg(int8range(seq, seq + 1))
        from unnest(head.seqs) run, lateral (
            select seq, key from afterword.retained
            where afterword.segment_of(seq) = afterword.segment_of(first) and seq >= lower(run) and seq < upper(run)
            offset 0) m
        group by m.key having exists (
            select from afterword.batch b
            where b.queue = head.queue and b.key_partition = head.key_partition and b.key = m.key)
    loop
        perform afterword.add_like(follower, members, afterword.new_id());
        remaining := remaining - members;
    end loop;
    return case when remaining = head.seqs then head else afterword.shrink(head, remaining) end;
end $$;

-- Returns the batch of a lane to lease from. A partition first sheds the messages of its parked keys, batch after batch
-- up to a limit, so that one key's backlog does not stand before the others. The result may be empty.
create function afterword.prepare_lane(head afterword.batch, room integer) returns afterword.batch
language plpgsql as $$
declare
    most_absorbed constant integer := 512;
    budget integer := 16384;
    successor afterword.batch;
begin
    if head.key <> '' or not exists (
            select from afterword.batch where queue = head.queue and key_partition = head.key_partition and key > '') then
        return afterword.absorb_followers(head, least(room, most_absorbed));
    end if;
    loop
        head := afterword.absorb_followers(head, most_absorbed);
        budget := budget - greatest(head.size, most_absorbed);
        head := afterword.divert_parked(head);
        exit when head.size > 0 or budget <= 0;
        select * into successor from afterword.batch
        where queue = head.queue and key_partition = head.key_partition and key = '' and position >= head.position
        order by position, lower(seqs) limit 1;
        exit when not found;
        head := successor;
    end loop;
    return head;
end $$;

-- How many of a batch's first `count` messages fit into `room` bytes, and their bytes. It is at least one.
create function afterword.fit(b afterword.batch, inout count integer, room bigint, out bytes bigint)
language plpgsql stable as $$
declare
    first constant bigint := lower(b.seqs);
    wanted int8multirange;
begin
    if b.largest <= 16384 or count = 1 then
        count := greatest(1, least(count, room / (b.largest + 1)));
        bytes := count::bigint * b.largest;
        return;
    end if;
    -- One large message must not make its small neighbours count as large, so here the real sizes are read.
    wanted := afterword.first_of(b.seqs, count);
    select greatest(1, count(*)), coalesce(max(total), 0) into count, bytes from (
        select row_number() over upto as n, sum(size) over upto as total
        from afterword.members(wanted) number, coalesce((
            select octet_length(payload) + coalesce(octet_length(headers::text), 0) from afterword.retained
            where afterword.segment_of(seq) = afterword.segment_of(first) and seq = number), 0) size
        window upto as (order by number)) sizes
    where total <= room or n = 1;
end $$;

-- Leases the first `count` messages of a batch as a new batch. In a lane, the rest waits behind it.
create function afterword.lease_part(b afterword.batch, count integer, token uuid, until timestamptz)
returns afterword.batch language plpgsql as $$
declare
    part afterword.batch := b;
begin
    part.token := token;
    part.ready_at := until;
    part.waiting := true;
    part := afterword.add_like(part, afterword.first_of(b.seqs, count), afterword.new_id());
    b.ready_at := case when b.key_partition is null then b.ready_at end;
    perform afterword.shrink(b, b.seqs - part.seqs);
    return part;
end $$;

-- A queue's claimable batches with priorities in this span, in the order in which to deliver them.
create function afterword.ready_batches(of_queue text, lowest integer, highest integer, since timestamptz)
returns setof afterword.batch language sql stable as $$
    select * from afterword.batch
    where queue = of_queue and priority between lowest and highest and ready_at >= since and not waiting
    order by priority desc, ready_at, lower(seqs)
$$;

-- Leases what one queue wants, highest priority first.
create function afterword.claim_queue(
    want afterword.want, terms afterword.claim_terms, lanes_locked boolean,
    out leased afterword.batch[], out messages integer, out bytes bigint, out takes_candidates boolean,
    out exhausted boolean) -- whether it took all that there was, so that asking again at once is pointless
language plpgsql as $$
declare
    until constant timestamptz := clock_timestamp() + terms.lease;
    b afterword.batch;
    share record;
    whole uuid[] := '{}';
    seen integer := 0;
begin
    leased := '{}';
    messages := 0;
    bytes := 0;
    takes_candidates := terms.takes_candidates;
    -- Priority 0 is read by itself, because only then can the index start at `since`.
    for b in
        select ready.* from (values (1, 2147483647), (0, 0), (-2147483648, -1)) span (lowest, highest), lateral (
            select * from afterword.batch
            where queue = want.queue and priority between lowest::integer and highest and ready_at >= want.since
                and not waiting and (key_partition is null or lanes_locked)
                and (terms.takes_candidates or expiries + (token is not null)::integer < terms.candidate_after)
            order by priority desc, ready_at, lower(seqs) for update skip locked) ready
    loop
        seen := seen + 1;
        continue when not takes_candidates and b.expiries + (b.token is not null)::integer >= terms.candidate_after;
        if b.token is not null then
            b := afterword.recover(b, terms, want.skips_dead);
        end if;
        if b.key_partition is not null and b.size > 0 then
            b := afterword.prepare_lane(b, want.messages - messages);
        end if;
        continue when b.size = 0 or not takes_candidates and b.expiries >= terms.candidate_after;
        takes_candidates := takes_candidates and b.expiries < terms.candidate_after;
        share := afterword.fit(b, least(b.size, want.messages - messages, case
            when b.expiries >= terms.alone_after then 1
            when b.expiries >= terms.candidate_after then terms.most_candidates end), want.bytes - bytes);
        if share.count = b.size then
            whole := whole || b.id;
        else
            b := afterword.lease_part(b, share.count, terms.token, until);
        end if;
        leased := leased || b;
        messages := messages + share.count;
        bytes := bytes + share.bytes;
        exit when messages >= want.messages or bytes >= want.bytes;
    end loop;
    exhausted := seen > 0 and seen = cardinality(whole) and messages < want.messages and bytes < want.bytes;
    if whole <> '{}' then
        update afterword.batch set token = terms.token, ready_at = until, waiting = true where id = any (whole);
    end if;
end $$;

-- Leases what each queue wants, up to `most` messages and about `most_bytes` in all. It returns a row for each queue
-- that is paused or had something to claim, with the time from which the next claim must look, and the leased batches.
create function afterword.claim(wants afterword.want[], most integer, most_bytes bigint, terms afterword.claim_terms)
returns table (queue text, paused boolean, since timestamptz, exhausted boolean, leased json)
language plpgsql as $$
declare
    want afterword.want;
    q record;
    got record;
    lanes_locked boolean := false;
begin
    for q in
        select *, bool_or(ordered and not is_paused) over () as any_ordered from (
            select w, state.paused_at is not null as is_paused, state.ordered, case
                when exists (select from afterword.ready_batches(w.queue, 1, 2147483647, w.since))
                    or exists (select from afterword.ready_batches(w.queue, -2147483648, -1, w.since)) then w.since
                else (select ready_at from afterword.ready_batches(w.queue, 0, 0, w.since) limit 1) end as oldest
            from unnest(wants) w left join lateral (
                select * from afterword.queue where name = w.queue offset 0) state on true
            offset 0) probed
        where is_paused or oldest is not null
    loop
        if q.any_ordered and not lanes_locked then
            perform afterword.lock_lanes();
            lanes_locked := true;
        end if;
        want := q.w;
        want.messages := least(want.messages, most);
        want.bytes := least(want.bytes, most_bytes);
        queue := want.queue;
        paused := q.is_paused;
        since := q.oldest;
        exhausted := false;
        leased := null;
        if not paused and want.messages > 0 and want.bytes > 0 then
            got := afterword.claim_queue(want, terms, lanes_locked);
            most := most - got.messages;
            most_bytes := most_bytes - got.bytes;
            terms.takes_candidates := got.takes_candidates;
            exhausted := got.exhausted;
            leased := to_json(got.leased);
        end if;
        return next;
    end loop;
end $$;
