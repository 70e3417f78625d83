-- Each message, and the place that it is in.
create view afterword.stored as
select m.*, state.status,
    ((select count(*) from afterword.failure where seq = m.seq)
        + (state.status in ('completed', 'processing'))::integer)::integer as attempts,
    last_failure.status_code, last_failure.error, p.dead_at, p.key_partition, p.position, coalesce(p.replayed, false) as replayed,
    coalesce(p.attempts > 0, false) as retrying,
    case when p.token is not null and state.status = 'pending' then null -- its lease has run out
        when p.id is null then m.deliver_at else p.ready_at end as ready_at
from afterword.retained m
left join lateral (select * from afterword.batches_holding(m.seq) limit 1) p on true
cross join lateral (
    select case
        when p.dead_at is not null then 'failed'
        when p.token is not null and p.ready_at > statement_timestamp() then 'processing'
        when p.id is not null or m.seq > (select high from afterword.sealed_up_to())
            or (select range_agg(seqs) from afterword.gap) @> m.seq then 'pending'
        when exists (select from afterword.receipt where afterword.width(seqs) = 1 and discarded and lower(seqs) = m.seq) then 'discarded'
        else 'completed'
    end as status) state
left join lateral (
    select status_code, error from afterword.failure where seq = m.seq order by failed_at desc limit 1
) last_failure on true;

create or replace view afterword.messages as
select id, queue, key, priority,
    case when content_type is null then convert_from(payload, 'UTF8')::json end as payload,
    status, attempts, created_at, status_code as last_status_code, error as error_message,
    deliver_at, headers, coalesce(content_type, 'application/json') as content_type, payload as payload_bytes
from afterword.stored;
