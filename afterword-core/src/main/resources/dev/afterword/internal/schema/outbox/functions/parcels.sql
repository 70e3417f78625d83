create function afterword.size_of(seqs int8multirange) returns integer language plpgsql immutable as $$
begin
    return (select coalesce(sum(upper(run) - lower(run)), 0) from unnest(seqs) run);
end $$;

create function afterword.only(seq bigint) returns int8multirange language sql immutable
return int8multirange(int8range(seq, seq + 1));

create function afterword.first_of(seqs int8multirange, count integer) returns int8multirange
language plpgsql immutable as $$
declare
    run int8range;
begin
    for run in select unnest(seqs) loop
        if count <= upper(run) - lower(run) then
            return seqs * int8multirange(int8range(null, lower(run) + count));
        end if;
        count := count - (upper(run) - lower(run));
    end loop;
    return seqs;
end $$;

create function afterword.block_start(seq bigint) returns bigint language sql immutable
return seq & ~8191::bigint;

create function afterword.last_slot() returns integer language sql immutable
return 15;

create function afterword.slot_of(key text) returns integer language sql immutable
return hashtext(key collate "C") & afterword.last_slot();

-- The parcel that holds this message, if one does.
create function afterword.parcel_holding(seq bigint) returns setof afterword.parcel language sql stable as $$
    select * from afterword.parcel where (size = 1) = true and lower(seqs) = seq
    union all
    select * from afterword.parcel
    where (size = 1) = false and lower(seqs) between afterword.block_start(seq) and seq and seqs @> seq
    limit 1
$$;

-- Whoever adds to, takes from or reorders a lane holds this, and takes it before any row lock.
create function afterword.lock_lanes() returns void language sql
return pg_advisory_xact_lock('afterword.parcel'::regclass::oid::integer, 0);

-- Lets the head of a lane be claimed; by default in its turn by age, so that messages without keys do not starve it.
create function afterword.advance_lane(
    lane_queue text, lane_slot integer, lane_key text, from_place bigint, ready timestamptz default null)
returns void language plpgsql as $$
begin
    update afterword.parcel set ready_at = coalesce(ready, due_at)
    where ready_at is null and dead_at is null and id = (
        select id from afterword.parcel
        where queue = lane_queue and slot = lane_slot and key = lane_key and place >= from_place
        order by place, lower(seqs) limit 1);
end $$;

-- When the first of these messages was first due, given that of the parcel they come from.
create function afterword.due_of(seqs int8multirange, parent_due timestamptz) returns timestamptz
language plpgsql stable as $$
begin
    return greatest(parent_due, (select created_at from afterword.log where seq = lower(seqs)));
end $$;

-- Stores a parcel that is like this one but for its messages and id.
create function afterword.add_piece(piece afterword.parcel, members int8multirange, piece_id uuid)
returns afterword.parcel language plpgsql as $$
begin
    piece.id := piece_id;
    piece.seqs := members;
    piece.size := afterword.size_of(members);
    piece.due_at := afterword.due_of(members, piece.due_at);
    insert into afterword.parcel values (piece.*);
    return piece;
end $$;

-- Stores this parcel's state with these messages left in it, or deletes it if there are none.
create function afterword.shrink(changed afterword.parcel, remaining int8multirange)
returns afterword.parcel language plpgsql as $$
begin
    changed.seqs := remaining;
    changed.size := afterword.size_of(remaining);
    if changed.size = 0 then
        delete from afterword.parcel where id = changed.id;
        if changed.slot is not null then
            perform afterword.advance_lane(changed.queue, changed.slot, changed.key, changed.place);
        end if;
    else
        changed.due_at := afterword.due_of(remaining, changed.due_at);
        update afterword.parcel
        set seqs = remaining, size = changed.size, due_at = changed.due_at, ready_at = changed.ready_at,
            token = changed.token, expiries = changed.expiries
        where id = changed.id;
    end if;
    return changed;
end $$;

-- Tells sleeping relays that a parcel has become ready which they would not look for.
create function afterword.announce() returns void language sql
return pg_notify('afterword_' || 'afterword.log'::regclass::oid, 'parcels');
