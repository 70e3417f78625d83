-- How users and operators read messages. A message's state is not stored with it: it follows from the batch or receipt
-- that names it, so a published message has one state for each subscriber.

-- The numbers that sealing has not been through.
create view afterword.unsealed_numbers as
select afterword.numbers(high + 1, null) + coalesce((select range_agg(seqs) from afterword.gap), '{}') as seqs
from afterword.sealed_up_to();

-- The subscribers that are owed a published message and have no batch for it yet, because it is not sealed or because
-- they are catching up.
create function afterword.owed_to(number bigint, of_topic text, of_tenant text, sealed boolean) returns setof text
language plpgsql stable as $$
begin
    return query
    select distinct s.queue::text from afterword.subscriptions_of(of_topic, of_tenant) s
    where s.seqs @> number and (not sealed or (not s.caught_up @> number and (
        select count(*) > 0 and not bool_or(queue = s.queue or withdrawn) from (
            select queue, false as withdrawn from afterword.batches_holding(number)
            union all
            select queue, withdrawn from afterword.receipts_holding(number)) holders)));
end $$;

-- One row for each message and queue. The queue is null for a published message with no subscriber. A row that no batch
-- or receipt names any more has been pruned, and is left out.
create view afterword.stored as
select m.seq, m.id, fate.queue, m.topic, m.tenant, m.key, m.dedupe_key, m.priority, m.created_at, m.deliver_at,
    m.content_type, m.headers, m.payload, state.status, fate.finished_at, fate.cause, fate.key_partition, fate.position,
    coalesce(fate.replayed, false) as replayed, coalesce(fate.retrying, false) as retrying, fate.ready_at,
    ((select count(*) from afterword.failure where seq = m.seq and coalesce(queue = fate.queue, true))
        + (state.status in ('completed', 'processing'))::integer)::integer as attempts,
    last_failure.status_code, last_failure.error
from afterword.retained m
cross join lateral (select (select seqs from afterword.unsealed_numbers) @> m.seq as unsealed) sealing
cross join lateral (
    select b.queue, case when dead_at is not null then 'failed'
            when token is not null and ready_at > statement_timestamp() then 'processing' else 'pending' end,
        dead_at, cause, key_partition, position, replayed, attempts > 0,
        case when mixed then m.deliver_at when token is null or ready_at > statement_timestamp() then ready_at end
    from afterword.batches_holding(m.seq) b where not unsealed
    union all
    select nullif(r.queue, ''), case when cancelled then 'cancelled' when discarded then 'discarded'
            when r.queue = '' then 'unrouted' else 'completed' end,
        settled_at, null, null, null, null, null, null
    from afterword.receipts_holding(m.seq) r where not unsealed
    union all
    select m.queue, 'pending', null, null, null, null, null, null, m.deliver_at where unsealed and m.queue is not null
    union all
    select owed collate "C", case when owed is null then 'unrouted' else 'pending' end,
        null, null, null, null, null, null, m.deliver_at
    from (select) one left join afterword.owed_to(m.seq, m.topic, m.tenant, not unsealed) owed on true
    where m.queue is null and (unsealed or exists (select from afterword.subscription where caught_up is not null))
        and (unsealed or owed is not null)
) fate (queue, status, finished_at, cause, key_partition, position, replayed, retrying, ready_at)
cross join lateral (
    select case when fate.status in ('pending', 'processing', 'unrouted')
        and exists (select from afterword.withdrawal where seq = m.seq) then 'cancelled' else fate.status end as status
) state
left join lateral (
    select status_code, error from afterword.failure
    where seq = m.seq and coalesce(queue = fate.queue, true) and fate.status <> 'completed'
    order by failed_at desc limit 1
) last_failure on true;

create or replace view afterword.messages as
select id, queue, key, priority,
    case when content_type is null then convert_from(payload, 'UTF8')::json end as payload,
    status, attempts, created_at, status_code as last_status_code, error as error_message,
    deliver_at, headers, coalesce(content_type, 'application/json') as content_type, payload as payload_bytes,
    topic, tenant
from afterword.stored;
