-- Settling records what became of leased messages. Every change is fenced by the claim's token.

-- Stores a message whose attempt failed as a batch of one: due again after `wait`, or with no wait a dead letter.
create function afterword.add_failed(failed afterword.batch, member int8multirange, wait interval, skips_dead boolean)
returns void language plpgsql as $$
begin
    failed.token := null;
    failed.expiries := 0;
    failed.ready_at := clock_timestamp() + wait;
    failed.waiting := true;
    failed.mixed := false;
    if wait is null then
        failed.dead_at := clock_timestamp();
        failed.cause := coalesce(failed.status_code::text, left(split_part(failed.error, ':', 1), 100));
        if skips_dead then
            failed.key_partition := null;
            failed.key := null;
            failed.position := null;
        end if;
    end if;
    perform afterword.add_like(failed, member, afterword.new_id());
    insert into afterword.failure (seq, queue, failed_at, attempt, status_code, error)
    values (lower(member), failed.queue, clock_timestamp(), failed.attempts, failed.status_code, failed.error);
end $$;

-- Some messages of a leased batch that were not delivered. `key` parks them in that key's lane. The kinds are:
--   failed     spent an attempt, and come back after `wait_ms` or are a dead letter
--   postponed  spent nothing, and go behind the other due messages
--   returned   were never started, and get their old place back
--   kept       are still in flight, and stay under the same lease as the batch `id`
--   cancelled  were withdrawn by a business transaction
create type afterword.move as (
    kind text, seqs int8multirange, key text, id uuid, wait_ms bigint, status_code integer, error text,
    skips_dead boolean);

-- Takes the `leaving` messages out of a leased batch: those `sent` into a receipt, and the others as the moves say.
create function afterword.settle_part(b afterword.batch, sent int8multirange, leaving int8multirange, moves json)
returns void language plpgsql as $$
declare
    move afterword.move;
    part afterword.batch;
    returned_to text[] := '{}';
begin
    if not isempty(sent) then
        insert into afterword.receipt (settled_at, queue, seqs, size)
        values (clock_timestamp(), b.queue, sent, afterword.size_of(sent));
    end if;
    for move in select * from json_populate_recordset(null::afterword.move, moves) loop
        -- A message may have been erased while it was leased.
        move.seqs := move.seqs * b.seqs;
        continue when isempty(move.seqs);
        part := b;
        part.key := case when b.key_partition is not null then coalesce(move.key, b.key) end;
        case move.kind
        when 'failed' then
            part.attempts := b.attempts + 1;
            part.status_code := move.status_code;
            part.error := move.error;
            perform afterword.add_failed(part, move.seqs, move.wait_ms * interval '1 ms', move.skips_dead);
            continue;
        when 'cancelled' then
            insert into afterword.receipt (settled_at, queue, seqs, size, discarded, cancelled, withdrawn)
            values (clock_timestamp(), b.queue, move.seqs, afterword.size_of(move.seqs), true, true, true);
            continue;
        when 'postponed' then
            part.token := null;
            part.waiting := move.wait_ms is not null;
            part.ready_at := clock_timestamp() + coalesce(move.wait_ms, 0) * interval '1 ms';
        when 'returned' then
            part.token := null;
            part.waiting := false;
            part.ready_at := case when b.key_partition is null then b.due_at end;
            returned_to := returned_to || part.key;
            if move.key is null then
                perform afterword.announce();
            end if;
        when 'kept' then
            null;
        end case;
        perform afterword.add_like(part, move.seqs, coalesce(move.id, afterword.new_id()));
    end loop;
    perform afterword.shrink(b, b.seqs - leaving);
    if b.key_partition is not null then
        perform afterword.advance_lane(b.queue, b.key_partition, lane, b.position) from unnest(returned_to) lane;
    end if;
end $$;

-- Records outcomes, and returns the changed batches that their claim no longer holds. A batch in `finished` was
-- delivered whole. Applying the same changes twice does no harm, so a call that got no answer can be repeated.
create function afterword.settle(finished uuid[], tokens uuid[], changes json, in_lanes boolean)
returns setof uuid language plpgsql as $$
declare
    change record;
    b afterword.batch;
    emptied afterword.batch[];
begin
    if in_lanes then
        perform afterword.lock_lanes();
    end if;

    with sent as (
        delete from afterword.batch d using unnest(finished, tokens) as f (id, token)
        where d.id = f.id and d.token = f.token returning d.*
    ), receipts as (
        insert into afterword.receipt (settled_at, queue, seqs, size) select clock_timestamp(), queue, seqs, size from sent
    )
    select array_agg(sent::afterword.batch) into emptied from sent where key_partition is not null;
    if emptied is not null then
        perform afterword.advance_lane(queue, key_partition, key, position) from unnest(emptied);
    end if;

    for change in
        select * from json_to_recordset(changes)
            as (id uuid, token uuid, sent int8multirange, leaving int8multirange, moves json)
    loop
        select * into b from afterword.batch where id = change.id and token = change.token for update;
        if not found then
            return next change.id;
        elsif not isempty(b.seqs * change.leaving) then
            perform afterword.settle_part(b, b.seqs * change.sent, change.leaving, change.moves);
        end if;
    end loop;
end $$;
