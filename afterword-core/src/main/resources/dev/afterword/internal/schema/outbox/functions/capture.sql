-- Lag climbs while no relay captures. An idle relay reports once a second, so a shorter lag is none.
create or replace view afterword.capture_status as
select slot, source_table,
    case when caught_up_at < now() - interval '3 seconds' then now() - caught_up_at else interval '0' end as lag,
    coalesce((
        select greatest(pg_current_wal_lsn() - confirmed_flush_lsn, 0)::bigint from pg_replication_slots
        where slot_name = slot and not pg_is_in_recovery()), lag_bytes) as lag_bytes,
    coalesce(problem, alarm) as problem
from afterword.capture;

-- Clears a capture's alarm. If its slot was called lost, the next relay judges it anew from where the slot is now.
create function afterword.acknowledge_capture(name text) returns void language plpgsql as $$
begin
    update afterword.capture
    set alarm = null, problem = null, lost = false, source_version = case when lost then 0 else source_version end,
        publication = coalesce(publication, ''), partitions = coalesce(partitions, '{}')
    where slot = name;
    if not found then
        raise invalid_parameter_value using message = 'There is no capture ' || to_json(name);
    end if;
end $$;
