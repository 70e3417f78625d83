-- A UUIDv7: the time in milliseconds over the first 48 bits of a random UUID, and version 4 turned into 7.
create or replace function afterword.new_id() returns uuid language sql volatile
return encode(set_bit(set_bit(overlay(uuid_send(gen_random_uuid())
    placing substr(int8send((date_part('epoch', clock_timestamp()) * 1000)::bigint), 3) from 1 for 6), 52, 1), 53, 1),
    'hex')::uuid;

create or replace function afterword.sealed_up_to() returns table (high bigint) language sql stable as $$
    select coalesce((select high from afterword.cursor order by version desc limit 1), 0)
$$;

-- Moves the sequence past every number in use, as after a reset or an upgrade by logical replication.
create or replace function afterword.repair_sequence() returns void language plpgsql as $$
declare
    used bigint;
begin
    perform pg_advisory_xact_lock('afterword.log_seq'::regclass::oid::integer, 0);
    select greatest(high, (select max(seq) from afterword.log)) into used from afterword.sealed_up_to();
    perform setval('afterword.log_seq', used) from afterword.log_seq where last_value - (not is_called)::integer < used;
    -- Rolling this block back lets the lock go at once, and does not undo setval.
    raise sqlstate 'AW000';
exception when sqlstate 'AW000' then
    return;
end $$;

create or replace function afterword.options_problem(
    key text, dedupe_key text, priority integer, deliver_at timestamptz, content_type text, headers jsonb)
returns text language plpgsql stable as $$
begin
    return case
        when length(key) not between 1 and 500 then 'The key must have 1 to 500 characters'
        when length(dedupe_key) not between 1 and 500 then 'The dedupe key must have 1 to 500 characters'
        when key is not null and (priority <> 0 or deliver_at is not null)
            then 'A key cannot go with a priority or a delay: a key''s messages are sent in staging order'
        when deliver_at not between now() - interval '101 years' and now() + interval '101 years'
            then 'The delivery time is past the limit of 100 years'
        when content_type !~ '^[!-~]+/[ -~]+$' or length(content_type) > 200
            then 'The content type is not valid: write one such as application/pdf'
        when jsonb_typeof(headers) <> 'object' then 'The headers must be a JSON object of strings'
        when headers is not null then afterword.headers_problem(headers)
    end;
end $$;

create or replace function afterword.headers_problem(headers jsonb) returns text language plpgsql immutable as $$
begin
    return (
        select case
            when count(*) > 100 then 'A message may have at most 100 headers'
            when bool_or(key !~ '^[A-Za-z0-9_!#$%&''*+.^`|~-]+$' or length(key) > 200)
                then 'A header''s name is not an HTTP token'
            when bool_or(jsonb_typeof(value) <> 'string') then 'The headers must be a JSON object of strings'
            when bool_or(value #>> '{}' ~ '[\x01-\x1f\x7f]') then 'A header holds a control character'
            when sum(octet_length(key) + octet_length(value #>> '{}')) > 32768
                then 'The headers are over the limit of 32768 bytes'
        end from jsonb_each(headers));
end $$;

-- Why this message cannot be staged, if it cannot. Kept small, as it is inlined and set up in every transaction.
create or replace function afterword.message_problem(
    queue text, payload bytea, key text, dedupe_key text, priority integer, deliver_at timestamptz,
    content_type text, headers jsonb)
returns text language sql stable
return case
    when queue is null then 'The queue name is null'
    when queue collate "C" !~ '^[A-Za-z0-9_.:/@{}-]+$' or octet_length(queue) > 200
        then 'The queue name ' || to_json(left(queue, 80))
            || ' is not valid: use 1 to 200 letters, digits and . _ - : / @ { }'
    when payload is null then 'The payload is null'
    when priority is null then 'The priority is null'
    when octet_length(payload) > 8388608 then 'The payload is over the limit of 8 MiB (8388608 bytes)'
    when content_type is null and convert_from(payload, 'UTF8')::json is null then 'The cast raises its own error'
    when num_nonnulls(key, dedupe_key, deliver_at, content_type, headers) > 0
        then afterword.options_problem(key, dedupe_key, priority, deliver_at, content_type, headers)
end;

-- The id that holds this dedupe key: the candidate, unless an earlier message has it.
create or replace function afterword.reserve(queue_name text, dedupe_key text, candidate uuid) returns uuid language plpgsql as $$
declare
    holder uuid;
begin
    -- The insert can yield to a row that only the next statement sees, and pruning can take that row away.
    while holder is null loop
        insert into afterword.dedupe values (queue_name, dedupe_key, candidate)
        on conflict do nothing returning id into holder;
        if holder is null then
            select id into holder from afterword.dedupe where queue = queue_name and key = dedupe_key;
        end if;
    end loop;
    return holder;
end $$;

create or replace function afterword.stage(
    queue text, payload anycompatible, key text default null, dedupe_key text default null,
    priority integer default 0, deliver_at timestamptz default null, headers jsonb default null,
    content_type text default null)
returns uuid language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off as $$
declare
    id uuid := afterword.new_id();
    bytes bytea;
    problem text;
    holder uuid;
    -- Before the number is drawn: the rule for gaps depends on it.
    writer xid8 := pg_current_xact_id();
begin
    if pg_typeof(payload) = 'bytea'::regtype then
        bytes := payload;
        content_type := nullif(coalesce(content_type, 'application/octet-stream'), 'application/json');
    else
        bytes := convert_to(payload::text, 'UTF8');
        content_type := nullif(content_type, 'application/json');
    end if;
    problem := afterword.message_problem(queue, bytes, key, dedupe_key, priority, deliver_at, content_type, headers);
    if problem is not null then
        raise invalid_parameter_value using message = problem;
    end if;
    if dedupe_key is not null then
        holder := afterword.reserve(queue, dedupe_key, id);
        if holder <> id then
            return holder;
        end if;
    end if;
    loop
        -- The statement's snapshot is older than the draw, so only a reset sequence gives a number under the cursor.
        insert into afterword.log
        select seq, clock_timestamp(), id, deliver_at, priority, true, queue, key, dedupe_key, content_type, headers,
            bytes
        from (select nextval('afterword.log_seq') as seq) drawn, afterword.sealed_up_to()
        where seq > high;
        if found then
            return id;
        end if;
        perform afterword.repair_sequence();
    end loop;
end $$;

-- Comes before a batch draws its numbers. Later ones are higher still, so one look at the sequence covers them all.
create or replace function afterword.begin_batch() returns void language plpgsql as $$
begin
    perform pg_current_xact_id();
    if (select last_value - (not is_called)::integer < high from afterword.log_seq, afterword.sealed_up_to()) then
        perform afterword.repair_sequence();
    end if;
end $$;

-- Stages one message for each element, in order, and returns their ids. A null array stands for all nulls.
create or replace function afterword.stage_many(
    queues text[], payloads bytea[], keys text[] default null, dedupe_keys text[] default null,
    priorities integer[] default null, deliver_ats timestamptz[] default null, all_headers jsonb[] default null,
    content_types text[] default null)
returns uuid[] language plpgsql security definer
set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
    candidates uuid[];
    ids uuid[];
    problem text;
    repeatable record;
begin
    -- Whoever may call stage may call this, so that an application needs one grant.
    if not has_function_privilege(
            coalesce(nullif(current_setting('role'), 'none'), session_user), 'afterword.stage'::regproc, 'execute') then
        raise insufficient_privilege using message = 'permission denied for function stage';
    end if;
    select array_agg(afterword.new_id()), min(afterword.message_problem(
        queue, payload, key, dedupe_key, coalesce(priority, 0), deliver_at, nullif(type, 'application/json'), headers))
    into candidates, problem
    from unnest(queues, payloads, keys, dedupe_keys, priorities, deliver_ats, all_headers, content_types)
        as m (queue, payload, key, dedupe_key, priority, deliver_at, headers, type);
    if problem is not null then
        raise invalid_parameter_value using message = problem;
    end if;

    ids := candidates;
    -- In one order for all writers, or two batches could deadlock.
    for repeatable in
        select * from unnest(queues, dedupe_keys, candidates) with ordinality as m (queue, key, id, n)
        where key is not null order by queue collate "C", key collate "C", n
    loop
        ids[repeatable.n] := afterword.reserve(repeatable.queue, repeatable.key, repeatable.id);
    end loop;

    perform afterword.begin_batch();
    -- A message whose id is not its candidate is a repeat.
    insert into afterword.log
    select nextval('afterword.log_seq'), clock_timestamp(), id, deliver_at, coalesce(priority, 0),
        row_number() over (order by n) = 1, queue, key, dedupe_key, nullif(type, 'application/json'), headers, payload
    from unnest(ids, candidates, queues, payloads, keys, dedupe_keys, priorities, deliver_ats, all_headers, content_types)
        with ordinality as m (id, candidate, queue, payload, key, dedupe_key, priority, deliver_at, headers, type, n)
    where id = candidate
    order by n;
    return coalesce(ids, '{}');
end $$;
