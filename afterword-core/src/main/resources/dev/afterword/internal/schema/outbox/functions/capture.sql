-- Lag climbs while no relay captures. An idle relay vouches for the table once a second, hence the grace.
create or replace view afterword.capture_status as
select slot, source_table,
    case when caught_up_at < now() - interval '3 seconds' then now() - caught_up_at else interval '0' end as lag,
    coalesce((
        select greatest(pg_current_wal_lsn() - confirmed_flush_lsn, 0)::bigint from pg_replication_slots
        where slot_name = slot and not pg_is_in_recovery()), lag_bytes) as lag_bytes,
    problem
from afterword.capture;

-- Stores a captured row that makes no valid message as a dead letter. Its number is negative, so it is below the
-- cursor and in no gap, and sealing never gives it a second batch.
create function afterword.append_dead(
    message_id uuid, queue_name text, message_key text, type text, message_headers json, bytes bytea, reason text)
returns void language plpgsql as $$
declare
    number bigint := -nextval('afterword.log_seq');
    dead afterword.batch;
begin
    insert into afterword.log_carried (seq, created_at, id, priority, queue, key, content_type, headers, payload)
    values (number, clock_timestamp(), message_id, 0, queue_name, message_key,
        nullif(type, 'application/json'), message_headers, bytes);
    dead.queue := queue_name;
    dead.priority := 0;
    dead.due_at := clock_timestamp();
    dead.largest := octet_length(bytes);
    dead.attempts := 1;
    dead.replayed := false;
    dead.error := reason;
    perform afterword.add_failed(dead, afterword.only(number), null, true);
end $$;
