-- A published message is one row. Sealing gives each subscribed queue a batch that names it, so from then on it is an
-- ordinary message of each of those queues.

-- In a pattern, * stands for any text.
create function afterword.matches(topic text, pattern text) returns boolean language sql immutable
return topic collate "C" like translate(replace(pattern, '_', '\_'), '*', '%');

-- The subscriptions that a message with this topic and tenant matches. Each prefix of the topic is looked up in an
-- index, so the number of other subscriptions does not matter.
create function afterword.subscriptions_of(of_topic text, of_tenant text) returns setof afterword.subscription
language sql stable as $$
    select * from afterword.subscription
    where tenant = any (array['', of_tenant] collate "C")
        and prefix = any (array(select left(of_topic, n) from generate_series(0, length(of_topic)) n) collate "C")
        and afterword.matches(of_topic, pattern)
$$;

-- Gives each group of published messages to its subscribers. What nobody subscribes to gets a receipt at once, so it
-- is counted, kept for the retention, and there for a subscriber that catches up.
create function afterword.fan_out(groups afterword.message_group[]) returns afterword.message_group[]
language plpgsql as $$
declare
    routed afterword.message_group[];
begin
    with outcome as materialized (
        select g.*, m.queues, m.spans, g.seqs - coalesce(m.covered, '{}') as unmatched
        from unnest(groups) g, lateral (
            select array_agg(s.queue) as queues, array_agg(s.seqs) as spans, range_agg(s.seqs) as covered
            from afterword.subscriptions_of(g.topic, g.tenant) s where s.caught_up is null) m
        where g.queue is null
    ), receipts as (
        insert into afterword.receipt (settled_at, queue, topic, seqs, size)
        select clock_timestamp(), '', topic, range_agg(run), sum(upper(run) - lower(run))
        from outcome, unnest(unmatched) run group by topic, afterword.block_start(lower(run))
    )
    select array_agg(row(s.queue, null, null, priority, key_partition, delay_class, seqs * int8multirange(s.span),
        size, largest, due_at, mixed)::afterword.message_group)
    into routed from outcome, unnest(queues, spans) s (queue, span);
    return afterword.merge_groups(routed || array(select g from unnest(groups) g where g.queue is not null));
end $$;

-- The number that the next message will have at the least.
create function afterword.next_number() returns bigint language sql
return (select greatest(high, pg_sequence_last_value('afterword.log_seq')) + 1 from afterword.sealed_up_to());

-- Gives a queue the messages that are published to a topic or pattern from now on, and with `since` also those that
-- are retained from that time. Returns false if it was subscribed already.
create or replace function afterword.subscribe(
    queue text, pattern text, since timestamptz default null, tenant text default null)
returns boolean language plpgsql as $$
#variable_conflict use_column
declare
    problem text := coalesce(
        afterword.name_problem('queue name', subscribe.queue),
        case when afterword.name_problem('pattern', translate(subscribe.pattern, '*', '_')) is not null
            then afterword.name_problem('topic or pattern', subscribe.pattern) || ', and * for any text' end,
        case when length(subscribe.tenant) not between 1 and 200 then 'The tenant must have 1 to 200 characters'
            when subscribe.since > clock_timestamp() + interval '1 minute'
                then 'A subscription cannot begin in the future' end);
    first bigint := afterword.next_number();
    wanted afterword.subscription;
    is_new boolean;
begin
    if problem is not null then
        raise invalid_parameter_value using message = problem;
    end if;
    if subscribe.since is not null then
        -- Numbers follow the time only roughly, so the search starts a little early.
        first := coalesce((
            select min(seq) from afterword.retained
            where seq >= (select afterword.first_staged_since(subscribe.since - interval '1 minute'))
                and created_at >= subscribe.since), first);
        -- The numbers just below may belong to writers that are still open.
        first := coalesce((select max(seq) from afterword.retained where seq > 0 and seq < first), 0) + 1;
        wanted.caught_up := '{}';
        -- This is the caller's transaction, which could not be prepared after a notification.
        perform afterword.announce() where current_setting('max_prepared_transactions') = '0';
    end if;
    wanted.tenant := coalesce(subscribe.tenant, '');
    wanted.prefix := split_part(subscribe.pattern, '*', 1);
    wanted.since := coalesce(subscribe.since, clock_timestamp());

    insert into afterword.subscription (queue, pattern, tenant, prefix, seqs, since, caught_up)
    values (subscribe.queue, subscribe.pattern, wanted.tenant, wanted.prefix, int8range(first, null), wanted.since,
        wanted.caught_up)
    on conflict (queue, pattern, tenant) where upper_inf(seqs) do nothing;
    is_new := found;
    if not is_new and subscribe.since is not null then
        -- What lies before the existing subscription is caught up by one that has ended already. Its time is recorded,
        -- so that an application that subscribes at every start catches up only once.
        with extended as (
            update afterword.subscription set since = wanted.since
            where queue = subscribe.queue and pattern = subscribe.pattern and tenant = wanted.tenant and upper_inf(seqs)
                and since > wanted.since
            returning *)
        insert into afterword.subscription (queue, pattern, tenant, prefix, seqs, since, caught_up)
        select queue, pattern, tenant, prefix, int8range(first, lower(seqs)), wanted.since, wanted.caught_up
        from extended where first < lower(seqs);
    end if;
    return is_new;
end $$;

-- Ends a subscription. What was published before stays in the queue, sealed or not. Returns false if there was none.
create or replace function afterword.unsubscribe(queue text, pattern text, tenant text default null)
returns boolean language plpgsql as $$
#variable_conflict use_column
begin
    update afterword.subscription set seqs = int8range(lower(seqs), greatest(lower(seqs), afterword.next_number()))
    where queue = unsubscribe.queue and pattern = unsubscribe.pattern and tenant = coalesce(unsubscribe.tenant, '')
        and upper_inf(seqs);
    return found;
end $$;

-- Takes messages of one block out of the receipts that say that they have no subscriber, and returns those it found.
create function afterword.take_unmatched(leaving int8multirange) returns int8multirange language plpgsql as $$
declare
    taken int8multirange;
begin
    with changed as (
        delete from afterword.receipt
        where afterword.width(seqs) in (1, 16, 256, 8192) and queue || '' = '' and not cancelled
            and lower(seqs) between afterword.block_start(lower(leaving)) and upper(leaving)
            and not isempty(seqs * leaving)
        returning *
    ), kept as (
        insert into afterword.receipt (settled_at, queue, topic, seqs, size)
        select settled_at, queue, topic, seqs - leaving, afterword.size_of(seqs - leaving)
        from changed where not isempty(seqs - leaving)
    )
    select coalesce(range_agg(run), '{}') into taken from changed, unnest(seqs * leaving) run;
    return taken;
end $$;

-- The numbers that these subscriptions, or with null any, have yet to catch up with.
create function afterword.left_to_catch_up(ids bigint[] default null) returns int8multirange
language plpgsql stable as $$
begin
    return coalesce((
        select range_agg(run) from afterword.subscription, unnest(int8multirange(seqs) - caught_up) run
        where caught_up is not null and (ids is null or id = any (ids))), '{}');
end $$;

-- Takes subscriptions of one queue through one more block of sealed messages, and returns whether they have caught up.
-- They go together, so that a key stays in order across their topics. Then sealing takes over. Both hold the seal lock,
-- so no message is missed or repeated at the seam.
create function afterword.catch_up(ids bigint[]) returns boolean language plpgsql as $$
declare
    subscriber constant text := (select queue from afterword.subscription where id = ids[1]);
    left_over constant int8multirange := (
        select afterword.numbers(null, high + 1) * afterword.left_to_catch_up(ids)
            - coalesce((select range_agg(seqs) from afterword.gap), '{}')
        from afterword.sealed_up_to());
    first constant bigint :=
        (select min(seq) from afterword.retained where seq >= lower(left_over) and seq < upper(left_over));
    step constant int8multirange := left_over * afterword.numbers(null, afterword.block_start(first) + 8192);
    groups afterword.message_group[];
begin
    if first is not null then
        -- Left out is what the queue has or has had by another subscription, and what was withdrawn or pruned.
        groups := afterword.group_rows(step * afterword.numbers(first, null) - coalesce((
            select range_agg(run) from (
                select seqs from afterword.batches_in_block(first) where queue || '' = subscriber
                union all
                select seqs from afterword.receipts_in_block(first) where queue || '' = subscriber or withdrawn
                union all
                select seqs from afterword.garbage where block = afterword.block_start(first)) had,
                unnest(had.seqs) run), '{}'));
        groups := afterword.merge_groups(array(
            select row(subscriber, null, null, priority, key_partition, delay_class,
                g.seqs * (int8multirange(s.seqs) - s.caught_up), size, largest, due_at, mixed)::afterword.message_group
            from unnest(groups) g, afterword.subscription s
            where s.id = any (ids) and g.queue is null and afterword.matches(g.topic, s.pattern)
                and s.tenant in ('', g.tenant)));
    end if;
    if groups <> '{}' then
        perform afterword.add_batches(groups, afterword.next_position(), statement_timestamp());
        perform afterword.take_unmatched((select range_agg(run) from unnest(groups) g, unnest(g.seqs) run));
    end if;
    -- Under steady traffic there is always something new, so the last step must end the catching up itself.
    update afterword.subscription set caught_up = case when step <> left_over then caught_up + step end
    where id = any (ids);
    return step = left_over;
end $$;

-- Moves the subscriptions that are catching up along, and forgets those that have ended. Returns whether work is left.
create function afterword.tend_subscriptions(most integer) returns boolean language plpgsql as $$
declare
    ids bigint[];
    done boolean;
    blocks integer := greatest(1, most / 8192);
begin
    if not exists (select from afterword.subscription where caught_up is not null or not upper_inf(seqs)) then
        return false;
    end if;
    -- Pruning could take a row away between the read and the new batch, so the two take turns.
    if not pg_try_advisory_xact_lock(afterword.lock_id('prune')) then
        return exists (select from afterword.subscription where caught_up is not null);
    end if;
    perform pg_advisory_xact_lock(afterword.lock_id('seal'));
    if (select xmin <> written_by::xid and high > 0 from afterword.cursor order by version desc limit 1) then
        return true; -- The database was restored, which seal deals with first.
    end if;
    perform afterword.lock_lanes();
    for ids in
        select array_agg(id) from (
            select id, queue from afterword.subscription where caught_up is not null for update skip locked) free
        group by queue order by min(id)
    loop
        loop
            done := afterword.catch_up(ids);
            blocks := blocks - 1;
            if blocks = 0 then
                return true;
            end if;
            exit when done;
        end loop;
    end loop;
    delete from afterword.subscription where id = any (array(
        select id from afterword.subscription ended
        where not upper_inf(seqs) and caught_up is null and (isempty(seqs) or upper(seqs) <= (
            select least(high + 1, (select min(lower(seqs)) from afterword.gap)) from afterword.sealed_up_to()))
        for update skip locked));
    return false;
end $$;
