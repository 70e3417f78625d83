create view afterword.messages as
select m.id, m.queue, m.key, m.priority,
    case when m.content_type is null then convert_from(m.payload, 'UTF8')::json end as payload,
    state.status,
    (failed.attempts + (state.status in ('completed', 'processing'))::integer)::integer as attempts,
    m.created_at, last_failure.status_code as last_status_code, last_failure.error as error_message,
    m.deliver_at, m.headers, coalesce(m.content_type, 'application/json') as content_type, m.payload as payload_bytes
from afterword.log m
left join lateral afterword.parcel_holding(m.seq) p on true
cross join lateral (
    select case
        when p.dead_at is not null then 'failed'
        when p.token is not null and p.ready_at > clock_timestamp() then 'processing'
        when p.id is not null or m.seq > (select high from afterword.sealed_up_to())
            or (select range_agg(seqs) from afterword.gap) @> m.seq then 'pending'
        when exists (select from afterword.receipt where discarded = true and lower(seqs) = m.seq) then 'discarded'
        else 'completed'
    end as status) state
cross join lateral (select count(*) as attempts from afterword.failure where seq = m.seq) failed
left join lateral (
    select status_code, error from afterword.failure where seq = m.seq order by failed_at desc limit 1
) last_failure on true;
