-- Stores a message whose attempt failed as a parcel of one: due again after `wait`, or with none a dead letter.
create function afterword.add_failed(piece afterword.parcel, member int8multirange, wait interval, skips_dead boolean)
returns void language plpgsql as $$
begin
    piece.token := null;
    piece.expiries := 0;
    piece.ready_at := clock_timestamp() + wait;
    if wait is null then
        piece.dead_at := clock_timestamp();
        piece.cause := coalesce(piece.status_code::text, left(split_part(piece.error, ':', 1), 100));
        if skips_dead then
            piece.slot := null;
            piece.key := null;
            piece.place := null;
        end if;
    end if;
    perform afterword.add_piece(piece, member, afterword.new_id());
    insert into afterword.failure
    values (lower(member), clock_timestamp(), piece.attempts, piece.status_code, piece.error);
end $$;

-- Moves some messages of a claimed parcel into a parcel of their own. `key` parks them in that key's lane.
create type afterword.move as (
    kind text, seqs int8multirange, key text, id uuid, wait_ms bigint, status_code integer, error text,
    skips_dead boolean);

-- Records what became of claimed messages, and returns the parcels that the claim no longer holds. A parcel in
-- `finished` was sent whole. Applying the same changes twice does no harm, so a call with no answer can be repeated.
create function afterword.settle(finished uuid[], tokens uuid[], changes json, in_lanes boolean)
returns setof uuid language plpgsql as $$
declare
    change record;
    move afterword.move;
    p afterword.parcel;
    piece afterword.parcel;
    waiting_lanes text[];
    emptied afterword.parcel[];
    handed_back boolean := false;
begin
    if in_lanes then
        perform afterword.lock_lanes();
    end if;

    with sent as (
        delete from afterword.parcel d using unnest(finished, tokens) as f (id, token)
        where d.id = f.id and d.token = f.token returning d.*
    ), receipts as (
        insert into afterword.receipt (settled_at, queue, seqs, size) select clock_timestamp(), queue, seqs, size from sent
    )
    select array_agg(sent::afterword.parcel) into emptied from sent where slot is not null;
    if emptied is not null then
        perform afterword.advance_lane(queue, slot, key, place) from unnest(emptied);
    end if;

    for change in
        select * from json_to_recordset(changes) as (id uuid, token uuid, sent int8multirange, leaving int8multirange, moves json)
    loop
        select * into p from afterword.parcel where id = change.id and token = change.token for update;
        if not found then
            return next change.id;
            continue;
        end if;
        continue when not p.seqs @> change.leaving;
        if not isempty(change.sent) then
            insert into afterword.receipt (settled_at, queue, seqs, size)
            values (clock_timestamp(), p.queue, change.sent, afterword.size_of(change.sent));
        end if;
        waiting_lanes := '{}';
        for move in select * from json_populate_recordset(null::afterword.move, change.moves) loop
            piece := p;
            piece.key := coalesce(move.key, p.key);
            if move.kind = 'failed' then
                piece.attempts := p.attempts + 1;
                piece.status_code := move.status_code;
                piece.error := move.error;
                perform afterword.add_failed(piece, move.seqs, move.wait_ms * interval '1 ms', move.skips_dead);
                continue;
            elsif move.kind = 'postponed' then
                piece.token := null;
                piece.ready_at := clock_timestamp();
            elsif move.kind = 'returned' then
                piece.token := null;
                piece.ready_at := case when p.slot is null then p.due_at end;
                waiting_lanes := waiting_lanes || piece.key;
                handed_back := handed_back or move.key is null;
            end if;
            -- What is 'kept' stays under this claim's token and lease.
            perform afterword.add_piece(piece, move.seqs, coalesce(move.id, afterword.new_id()));
        end loop;
        perform afterword.shrink(p, p.seqs - change.leaving);
        if p.slot is not null then
            perform afterword.advance_lane(p.queue, p.slot, lane, p.place) from unnest(waiting_lanes) lane;
        end if;
    end loop;
    if handed_back then
        perform afterword.announce();
    end if;
end $$;
