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

-- The numbers among which a key's messages wait that are not in its own lane: its partition's, and the unsealed.
create function afterword.unparked_numbers(of_queue text, of_key text) returns int8multirange language sql stable as $$
    select (select seqs from afterword.unsealed_numbers) + coalesce(range_agg(run), '{}')
    from afterword.batch, unnest(seqs) run
    where queue = of_queue and key_partition = afterword.key_partition_of(of_key) and key = ''
$$;

-- The first 10,000 of those that are this key's and this queue's, in the order of staging.
create function afterword.unparked_of_key(of_queue text, of_key text) returns setof bigint language plpgsql stable as $$
declare
    numbers constant int8multirange := afterword.unparked_numbers(of_queue, of_key);
    unsealed constant int8multirange := (select seqs from afterword.unsealed_numbers);
begin
    return query
    select seq from afterword.retained m
    where key = of_key and seq >= lower(numbers) and numbers @> seq
        and (not unsealed @> seq or coalesce(queue = of_queue, of_queue in (select afterword.owed_to(seq, topic, tenant, false))))
        and not exists (select from afterword.withdrawal w where w.seq = m.seq)
    order by seq limit 10000;
end $$;

-- How many messages wait behind the dead letter that blocks this key.
create function afterword.held_behind(of_queue text, of_key text) returns bigint language sql stable as $$
    select coalesce(sum(size), 0) + (select count(*) from afterword.unparked_of_key(of_queue, of_key))
    from afterword.batch
    where queue = of_queue and key_partition = afterword.key_partition_of(of_key) and key = of_key and dead_at is null
$$;

-- Counts the unsealed messages for each queue that they will reach. The queue is null for those that no subscription
-- matches. Only the first 10,000 are told apart by key.
create view afterword.unsealed_counts as
with grouped as materialized (
    select queue, topic, case when queue is null then tenant end as tenant,
        case when seq <= (select coalesce(min(seq), 0) + 10000 from afterword.retained
            where seq > (select high from afterword.sealed_up_to())) then key end as key,
        coalesce(deliver_at > now(), false) as delayed, min(greatest(created_at, deliver_at)) as due_at, count(*) as size,
        range_agg(int8range(seq, seq + 1)) filter (where queue is null) as seqs
    from afterword.unsealed where seq not in (select seq from afterword.withdrawal) group by 1, 2, 3, 4, 5
)
select queue, topic, key, delayed, due_at, size from grouped where queue is not null
union all
select share.queue, topic, key, delayed, afterword.due_of(share.seqs, due_at), afterword.size_of(share.seqs)
from grouped g, lateral (
    with subscribers as (
        select s.queue, range_agg(s.seqs) as seqs from afterword.subscriptions_of(g.topic, g.tenant) s group by s.queue)
    select queue, g.seqs * seqs as seqs from subscribers
    union all
    select null, g.seqs - coalesce(range_agg(run), '{}') from subscribers, unnest(seqs) run) share
where g.queue is null and not isempty(share.seqs);

-- The retained messages that no subscription matched, by topic. Only the newest 100,000 receipts are counted.
create view afterword.unrouted as
select topic, sum(size) as messages from (
    (select topic, size from afterword.receipt where queue = '' and not cancelled order by settled_at desc limit 100000)
    union all
    select topic, size from afterword.unsealed_counts where queue is null) parts
group by topic;

-- What status shows of each queue. Most batches are counted by their size. One is opened, and its rows read, if they
-- may not all count alike: some are withdrawn, some are not due yet, or some may be held behind a dead letter.
--
-- Relays move the messages of a blocked key into its lane as they reach them. Of those not reached yet, only the first
-- 10,000 of each queue are looked at, and the rest count as backlog until then.
create view afterword.figures as
with blocked as materialized (
    select queue, count(*) as keys from afterword.batch where dead_at is not null and key_partition is not null group by queue
), withdrawn_from as materialized (
    select distinct b.id from afterword.withdrawal w, afterword.batches_holding(w.seq) b
), live as materialized (
    select queue, key, seqs, size, due_at, mixed,
        may_be_held or (mixed and due_at <= now()) or id in (select id from withdrawn_from) as opened
    from (
        select id, queue, key, seqs, size, due_at, mixed, false as may_be_held from afterword.batch
        where ready_at is not null and waiting and key_partition is null
        union all
        select id, queue, key, seqs, size, due_at, mixed, false from afterword.batch
        where ready_at is not null and not waiting and key_partition is null
        union all
        select id, queue, key, seqs, size, due_at, mixed, queue in (select queue from blocked) and key = ''
            and sum(size) over (partition by queue, key order by position, lower(seqs)) - size < 10000
        from afterword.batch where key_partition is not null and dead_at is null) batches
), waiting (queue, key, delayed, due_at, size) as (
    select queue, nullif(key, ''), due_at > now(), min(due_at), sum(size) from live where not opened group by 1, 2, 3
    union all
    select b.queue, m.key, greatest(b.due_at, case when b.mixed then m.deliver_at end) > now(),
        min(greatest(b.due_at, m.created_at, case when b.mixed then m.deliver_at end)), count(*)
    from live b, unnest(b.seqs) run, lateral (select * from afterword.log_between(lower(run), upper(run)) offset 0) m
    where opened and m.seq not in (select seq from afterword.withdrawal) group by 1, 2, 3
    union all
    select queue, key, delayed, due_at, size from afterword.unsealed_counts where queue is not null
    union all
    -- A subscriber that is catching up has no lag from old messages. Its next 10,000 sealed ones count as backlog.
    select queue, null, delayed, null, count(distinct seq) from afterword.subscription s, lateral (
        select seq, topic, tenant, coalesce(deliver_at > now(), false) as delayed from afterword.retained m
        where seq >= lower(int8multirange(s.seqs) - s.caught_up) and s.seqs @> seq
            and not (select seqs from afterword.unsealed_numbers) @> seq
            and m.queue is null and afterword.matches(m.topic, s.pattern)
        order by seq limit 10000) m
    where s.caught_up is not null and s.queue in (select afterword.owed_to(m.seq, m.topic, m.tenant, true))
    group by 1, 3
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
    where settled_at between now() - interval '1 minute' and 'infinity' and not discarded and queue <> '' group by queue
    union all
    select name, null, 0, 'known' from afterword.queue
    union all
    select queue, null, 0, 'known' from afterword.subscription where upper_inf(seqs)
)
select queue, min(due_at) filter (where kind = 'backlog') as oldest_due,
    sum(size) filter (where kind = 'backlog') as backlog, sum(size) filter (where kind = 'delayed') as delayed,
    sum(size) filter (where kind = 'dead') as dead, sum(size) filter (where kind = 'held') as held,
    sum(size) filter (where kind = 'blocked') as blocked_keys, sum(size) filter (where kind = 'sent') as sent
from parts group by queue;
