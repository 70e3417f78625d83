-- The first batch of a parked key. A dead letter that blocks a key is always that batch.
create function afterword.parked_head(of_queue text, of_key text) returns setof afterword.batch
language sql stable as $$
    select * from afterword.batch where queue = of_queue and key_partition = afterword.key_partition_of(of_key) and key = of_key
    order by position, lower(seqs) limit 1
$$;

-- A number below which all messages were staged before this time. Numbers are drawn in the order of time.
create function afterword.first_staged_since(moment timestamptz) returns bigint language plpgsql stable as $$
declare
    low bigint := 0;
    high bigint := (select coalesce(max(seq), 0) + 1 from afterword.retained);
    middle bigint;
begin
    while low < high loop
        middle := low + (high - low) / 2;
        if (select created_at < moment from afterword.retained where seq >= middle order by seq limit 1) then
            low := middle + 1;
        else
            high := middle;
        end if;
    end loop;
    return low;
end $$;

-- Relays move the messages of a blocked key into its lane as they reach them. Of those not reached yet, only the
-- first 10,000 sealed of each queue and the first 10,000 unsealed are looked at; the rest count as backlog until then.
create view afterword.figures as
with blocked as materialized (
    select queue, count(*) as keys from afterword.batch where dead_at is not null and key_partition is not null group by queue
), lanes as materialized (
    select queue, key, seqs, size, due_at, queue in (select queue from blocked) and key = ''
        and sum(size) over (partition by queue, key order by position, lower(seqs)) - size < 10000 as opened
    from afterword.batch where key_partition is not null and dead_at is null
), waiting (queue, key, due_at, size, delayed) as (
    select queue, null collate "C", min(due_at), sum(size), due_at > now()
    from afterword.batch where ready_at is not null and key_partition is null group by 1, 5
    union all
    select queue, nullif(key, ''), min(due_at), sum(size), false from lanes where not opened group by 1, 2
    union all
    select l.queue, m.key, min(greatest(l.due_at, m.created_at)), count(*), false
    from lanes l, afterword.members(l.seqs) member, lateral (select * from afterword.retained where seq = member offset 0) m
    where opened group by 1, 2
    union all
    select queue, case when seq <= (select high + 10000 from afterword.sealed_up_to()) then key end,
        min(greatest(created_at, deliver_at)), count(*), coalesce(deliver_at > now(), false)
    from afterword.unsealed group by 1, 2, 5
), parts as materialized (
    select queue, due_at, size, case
        when delayed then 'delayed'
        when key is not null and queue in (select queue from blocked)
            and (select dead_at is not null from afterword.parked_head(queue, key)) then 'held'
        else 'backlog' end as kind
    from waiting
    union all
    select queue, null, count(*), 'dead' from afterword.batch where dead_at is not null group by queue
    union all
    select queue, null, keys, 'blocked' from blocked
    union all
    select queue, null, sum(size), 'sent' from afterword.receipt
    where settled_at between now() - interval '1 minute' and 'infinity' and not discarded group by queue
    union all
    select name, null, 0, 'known' from afterword.queue
)
select queue, min(due_at) filter (where kind = 'backlog') as oldest_due,
    sum(size) filter (where kind = 'backlog') as backlog, sum(size) filter (where kind = 'delayed') as delayed,
    sum(size) filter (where kind = 'dead') as dead, sum(size) filter (where kind = 'held') as held,
    sum(size) filter (where kind = 'blocked') as blocked_keys, sum(size) filter (where kind = 'sent') as sent
from parts group by queue;
