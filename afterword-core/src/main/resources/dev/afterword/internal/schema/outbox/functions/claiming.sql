-- A claimed parcel or, with no id, a report on a queue: whether it is paused, and when its next parcel is ready.
-- The first few parcels of one small message bring it along, which saves a round trip when traffic is light.
create type afterword.claimed as (
    seq bigint, message_id uuid, created_at timestamptz, message_key text, content_type text, headers json, payload bytea,
    queue text, id uuid, seqs int8multirange, priority integer, attempts integer, replayed boolean, key text,
    suspect boolean, at timestamptz, paused boolean, hint timestamptz);

-- Moves the messages of parked keys out of a slot's head, each key's to the tail of its own lane.
create function afterword.divert_parked(head afterword.parcel) returns afterword.parcel language plpgsql as $$
declare
    follower afterword.parcel := head;
    members int8multirange;
    remaining int8multirange := head.seqs;
begin
    if not exists (select from afterword.parcel where queue = head.queue and slot = head.slot and key > '') then
        return head;
    end if;
    follower.ready_at := null;
    follower.token := null;
    for follower.key, members in
        select key, range_agg(int8range(seq, seq + 1))
        from unnest(head.seqs) run, lateral (
            select seq, key from afterword.log where seq >= lower(run) and seq < upper(run) offset 0) m
        where exists (select from afterword.parcel p where p.queue = head.queue and p.slot = head.slot and p.key = m.key)
        group by key
    loop
        perform afterword.add_piece(follower, members, afterword.new_id());
        remaining := remaining - members;
    end loop;
    return case when remaining = head.seqs then head else afterword.shrink(head, remaining) end;
end $$;

create function afterword.untried(p afterword.parcel) returns boolean language sql immutable
return (p).attempts = 0 and (p).expiries = 0 and (p).token is null and not (p).replayed;

-- Merges the untried parcels behind a lane's head into it, up to `most` messages. Every seal adds a parcel to the lane,
-- so a lane that gave up one for each claim would fall ever further behind.
create function afterword.absorb_followers(head afterword.parcel, most integer) returns afterword.parcel
language plpgsql as $$
declare
    follower afterword.parcel;
    line afterword.parcel[] := '{}';
    total integer := head.size;
    absorbed uuid[] := '{}';
    -- A place is taken whole or not at all, so that what is merged stays ahead of the rest however it is split.
    next_place bigint;
begin
    for follower in
        select * from afterword.parcel
        where queue = head.queue and slot = head.slot and key = head.key and place >= head.place and id <> head.id
        order by place, lower(seqs)
    loop
        total := total + follower.size;
        if total > most or not afterword.untried(follower)
                or afterword.block_start(lower(follower.seqs)) <> afterword.block_start(lower(head.seqs)) then
            next_place := follower.place;
            exit;
        end if;
        line := line || follower;
    end loop;
    foreach follower in array line loop
        exit when follower.place = next_place;
        absorbed := absorbed || follower.id;
        head.seqs := head.seqs + follower.seqs;
        head.size := head.size + follower.size;
        head.largest := greatest(head.largest, follower.largest);
        head.due_at := least(head.due_at, follower.due_at);
        -- What a slot diverts must line up behind its parked keys, and a parked key must stay ahead of that.
        head.place := case when head.key = '' then follower.place else head.place end;
    end loop;
    if cardinality(absorbed) > 0 then
        delete from afterword.parcel where id = any (absorbed);
        update afterword.parcel
        set seqs = head.seqs, size = head.size, largest = head.largest, due_at = head.due_at, place = head.place
        where id = head.id;
    end if;
    return head;
end $$;

-- Takes back a parcel whose lease ran out. That spends no attempt, but a message that keeps killing its relay must
-- end somewhere: from the third expiry on it runs alone, and three more make it a dead letter.
create function afterword.recover(expired afterword.parcel, skips_dead boolean) returns afterword.parcel
language plpgsql as $$
declare
    dead afterword.parcel := expired;
begin
    expired.expiries := expired.expiries + 1;
    expired.token := null;
    expired.ready_at := expired.due_at;
    if expired.expiries < 6 then
        return afterword.shrink(expired, expired.seqs);
    end if;
    dead.error := 'Three relays in a row died or froze while delivering this message';
    dead.status_code := null;
    dead.attempts := dead.attempts + 1;
    dead.key := (select key from afterword.log where seq = lower(dead.seqs));
    perform afterword.add_failed(dead, dead.seqs, null, skips_dead);
    return afterword.shrink(expired, '{}');
end $$;

-- Leases up to `wanted` messages and about `allowance` bytes of each queue, and `most` and `most_bytes` in all.
-- Nothing before a queue's hint is looked at, so that dead index entries under an old snapshot are passed only once.
create function afterword.claim(
    queues text[], wanted integer[], allowances bigint[], hints float8[], skip_dead boolean[],
    most integer, most_bytes bigint, take_suspect boolean, claim_token uuid, lease interval, look_ahead interval)
returns setof afterword.claimed language plpgsql as $$
declare
    moment timestamptz;
    lanes_locked boolean := exists (select from afterword.queue where name = any (queues) and ordered);
    q record;
    p afterword.parcel;
    piece afterword.parcel;
    m afterword.log;
    report afterword.claimed;
    level bigint;
    first_ready timestamptz;
    count integer;
    brought integer := 0;
    whole uuid[] := '{}';
begin
    if lanes_locked then
        perform afterword.lock_lanes();
    end if;
    moment := clock_timestamp();

    for q in
        select * from (
            select d.*, to_timestamp(d.since) as hint,
                exists (select from afterword.queue where name = d.name and paused_at is not null offset 0) as paused,
                (select ready_at from afterword.parcel
                 where queue = d.name and priority = 0 and ready_at between to_timestamp(d.since) and moment + look_ahead
                 order by ready_at limit 1) as first_plain,
                exists (select from afterword.parcel
                    where queue = d.name and priority > 0 and ready_at >= to_timestamp(d.since) offset 0)
                or exists (select from afterword.parcel
                    where queue = d.name and priority < 0 and ready_at >= to_timestamp(d.since) offset 0) as prioritized
            from unnest(queues, wanted, allowances, hints, skip_dead) as d (name, room, bytes, since, skips_dead)
            offset 0) probed
        where paused or prioritized or first_plain is not null
    loop
        report := null;
        report.queue := q.name;
        report.paused := q.paused;
        level := 2147483648;
        loop
            -- One priority at a time, so that parcels due later are never walked over.
            if q.prioritized then
                select priority, ready_at into level, first_ready from afterword.parcel
                where queue = q.name and priority < level and ready_at >= q.hint
                order by priority desc, ready_at limit 1;
                exit when not found;
            else
                exit when level = 0;
                level := 0;
                first_ready := q.first_plain;
            end if;
            report.at := least(report.at, first_ready);
            if q.paused or least(q.room, q.bytes, most, most_bytes) <= 0 then
                report.hint := case when q.prioritized then q.hint end;
                exit;
            end if;
            continue when first_ready > moment;

            for p in
                select * from afterword.parcel
                where queue = q.name and priority = level and ready_at between first_ready and moment
                    and (slot is null or lanes_locked)
                    and (take_suspect or expiries + (token is not null)::integer < 2)
                order by ready_at, lower(seqs) for update skip locked
            loop
                continue when not take_suspect and p.expiries + (p.token is not null)::integer >= 2;
                if p.token is not null then
                    p := afterword.recover(p, q.skips_dead);
                end if;
                if p.slot is not null and p.size < least(q.room, 512) and afterword.untried(p) then
                    p := afterword.absorb_followers(p, least(q.room, 512));
                end if;
                if p.key = '' and p.size > 0 then
                    p := afterword.divert_parked(p);
                end if;
                continue when p.size = 0;
                -- A parcel that has outlived two relays is tried in small pieces, one at a time in each relay.
                take_suspect := take_suspect and p.expiries < 2;
                count := least(p.size, q.room, most, greatest(least(q.bytes, most_bytes) / (p.largest + 1), 1),
                    case when p.expiries = 2 then 64 when p.expiries > 2 then 1 end);
                if count = p.size then
                    whole := whole || p.id;
                else
                    piece := p;
                    piece.token := claim_token;
                    piece.ready_at := moment + lease;
                    piece := afterword.add_piece(piece, afterword.first_of(p.seqs, count), afterword.new_id());
                    p.ready_at := case when p.slot is null then p.ready_at end;
                    perform afterword.shrink(p, p.seqs - piece.seqs);
                    p := piece;
                end if;
                m := null;
                if count = 1 and p.largest <= 4096 and brought < 8 then
                    brought := brought + 1;
                    select * into m from afterword.log where seq = lower(p.seqs);
                end if;
                return next row(m.seq, m.id, m.created_at, m.key, m.content_type, m.headers, m.payload,
                    p.queue, p.id, p.seqs, p.priority, p.attempts, p.replayed, p.key, p.expiries >= 2,
                    p.due_at, false, null)::afterword.claimed;
                q.room := q.room - count;
                q.bytes := q.bytes - count::bigint * p.largest;
                most := most - count;
                most_bytes := most_bytes - count::bigint * p.largest;
                exit when least(q.room, q.bytes, most, most_bytes) <= 0;
            end loop;
        end loop;
        report.hint := coalesce(report.hint, report.at);
        return next report;
    end loop;
    if cardinality(whole) > 0 then
        update afterword.parcel set token = claim_token, ready_at = moment + lease where id = any (whole);
    end if;
end $$;
