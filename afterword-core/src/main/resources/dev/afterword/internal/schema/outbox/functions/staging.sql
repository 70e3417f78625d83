-- Staging appends a row to the log, in the caller's transaction. Java inserts the row itself where its role may, and
-- keeps the same rules: see LogStaging. Nothing here may read a view, because an upgrade locks the views before the
-- log, and would wait for ever on writers that lock them the other way round.

-- A UUIDv7: the time in milliseconds over the first 48 bits of a random UUID, and version 4 turned into 7.
create or replace function afterword.new_id() returns uuid language sql volatile
return encode(set_bit(set_bit(overlay(uuid_send(gen_random_uuid())
    placing substr(int8send((date_part('epoch', clock_timestamp()) * 1000)::bigint), 3) from 1 for 6), 52, 1), 53, 1),
    'hex')::uuid;

-- Moves the sequence past every number in use, as after a reset or an upgrade by logical replication.
create or replace function afterword.repair_sequence() returns void language plpgsql as $$
declare
    used bigint;
begin
    perform pg_advisory_xact_lock(afterword.lock_id('sequence'));
    select greatest(high, (select max(seq) from afterword.log), (select max(seq) from afterword.log_carried))
    into used from afterword.sealed_up_to();
    perform setval('afterword.log_seq', used) from afterword.log_seq where last_value - (not is_called)::integer < used;
    -- Rolling this block back lets the lock go at once, and does not undo setval.
    raise sqlstate 'AW000';
exception when sqlstate 'AW000' then
    return;
end $$;

-- What a writer must do before it draws numbers. It takes its transaction id first, because the rule for gaps depends
-- on that. And it makes sure that the sequence was not reset, because no relay looks below the cursor.
create or replace function afterword.begin_batch() returns void language plpgsql as $$
begin
    perform pg_current_xact_id();
    if (select pg_sequence_last_value('afterword.log_seq') >= high from afterword.sealed_up_to()) is not true then
        perform afterword.repair_sequence();
    end if;
end $$;

create or replace function afterword.draw_number() returns bigint language plpgsql as $$
begin
    perform afterword.begin_batch();
    return nextval('afterword.log_seq');
end $$;

-- Draws the number of one message, given the cursor. It is draw_number with the usual case written out, which spares
-- every business transaction two calls. The cursor is an argument because a function with a subquery is not inlined.
create or replace function afterword.draw_above(high bigint) returns bigint language sql
return case when pg_current_xact_id() is not null and pg_sequence_last_value('afterword.log_seq') >= high
    then nextval('afterword.log_seq') else afterword.draw_number() end;

create function afterword.is_name(name text) returns boolean language sql immutable
return octet_length(name) <= 200 and name collate "C" ~ '^(?:[A-Za-z0-9_.:/@{}$+-]|, ?[A-Za-z0-9_])+$';

create function afterword.name_problem(kind text, name text) returns text language plpgsql stable as $$
begin
    return case
        when name is null then 'The ' || kind || ' is null'
        when not afterword.is_name(name) then 'The ' || kind || ' ' || to_json(left(name, 80))
            || ' is not valid: use 1 to 200 letters, digits and . _ - : / @ { } $ + ,'
    end;
end $$;

create function afterword.headers_problem(headers jsonb) returns text language plpgsql immutable as $$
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

create function afterword.options_problem(
    key text, dedupe_key text, replace_key text, tenant text, priority integer, deliver_at timestamptz,
    content_type text, headers jsonb)
returns text language plpgsql stable as $$
begin
    if length(key) not between 1 and 500 then
        return 'The key must have 1 to 500 characters';
    elsif length(tenant) not between 1 and 200 then
        return 'The tenant must have 1 to 200 characters';
    elsif key is not null and (priority <> 0 or deliver_at is not null) then
        return 'A key cannot go with a priority or a delay: a key''s messages are sent in staging order';
    elsif num_nonnulls(dedupe_key, replace_key, deliver_at, content_type, headers) = 0 then
        return null;
    end if;
    return case
        when length(dedupe_key) not between 1 and 500 then 'The dedupe key must have 1 to 500 characters'
        when length(replace_key) not between 1 and 500 then 'The replace key must have 1 to 500 characters'
        when deliver_at not between now() - interval '101 years' and now() + interval '101 years'
            then 'The delivery time is past the limit of 100 years'
        when content_type !~ '^[!-~]+/[ -~]+$' or length(content_type) > 200
            then 'The content type is not valid: write one such as application/pdf'
        when jsonb_typeof(headers) <> 'object' then 'The headers must be a JSON object of strings'
        when headers is not null then afterword.headers_problem(headers)
    end;
end $$;

-- Why this message cannot be staged, if it cannot. It is kept small, as it is inlined and set up in every transaction.
create function afterword.message_problem(
    queue text, topic text, payload bytea, key text, dedupe_key text, priority integer, deliver_at timestamptz,
    content_type text, headers jsonb, tenant text, replace_key text)
returns text language sql stable
return case
    when queue is not null and topic is not null then 'A message has a queue or a topic, and not both'
    when afterword.is_name(coalesce(queue, topic)) is not true
        then afterword.name_problem(case when topic is null then 'queue name' else 'topic' end, coalesce(queue, topic))
    when payload is null then 'The payload is null'
    when octet_length(payload) > 8388608 then 'The payload is over the limit of 8 MiB (8388608 bytes)'
    when content_type is null and convert_from(payload, 'UTF8')::json is null then 'The cast raises its own error'
    when coalesce(key, dedupe_key, replace_key, tenant, content_type) is not null or deliver_at is not null
            or headers is not null
        then afterword.options_problem(key, dedupe_key, replace_key, tenant, priority, deliver_at, content_type, headers)
end;

-- What a message's dedupe key and replace key are filed under. No staged queue's name begins like this.
create function afterword.key_scope(queue text, topic text) returns text language sql immutable
return coalesce(queue, 'topic ' || topic);

-- A plan made while the table was small must not be a scan.
create or replace function afterword.holder_of(queue_name text, dedupe_key text) returns uuid
language plpgsql set enable_seqscan = off set jit = off as $$
begin
    return (select id from afterword.dedupe where queue = queue_name and key = dedupe_key);
end $$;

-- The id that holds this dedupe key: the candidate, unless an earlier message has it.
create or replace function afterword.reserve(queue_name text, dedupe_key text, candidate uuid) returns uuid
language plpgsql as $$
declare
    holder uuid;
begin
    -- The insert can yield to a row that only the next statement sees, and pruning can take that row away.
    while holder is null loop
        insert into afterword.dedupe values (queue_name, dedupe_key, candidate)
        on conflict do nothing returning id into holder;
        if holder is null then
            holder := afterword.holder_of(queue_name, dedupe_key);
        end if;
    end loop;
    return holder;
end $$;

-- Stages one message and returns its id. `topic` is for publish, and `message_id` for Java, which makes its own ids.
create or replace function afterword.stage(
    queue text, payload anycompatible, key text default null, dedupe_key text default null,
    priority integer default 0, deliver_at timestamptz default null, headers jsonb default null,
    content_type text default null, tenant text default null, replace_key text default null,
    keep_due boolean default false, topic text default null, message_id uuid default null)
returns uuid language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    id uuid := coalesce(message_id, afterword.new_id());
    bytes bytea;
    problem text;
    holder uuid;
begin
    case pg_typeof(payload)
    when 'bytea'::regtype then
        bytes := payload;
        content_type := coalesce(content_type, 'application/octet-stream');
    when 'boolean'::regtype then
        bytes := convert_to(payload::text, 'UTF8');
    else
        -- A cast could be a function of the caller's, which would run with the owner's rights. concat uses none.
        bytes := convert_to(case when payload is distinct from null then concat(payload) end, 'UTF8');
    end case;
    if content_type is not null then
        content_type := nullif(content_type, 'application/json');
    end if;
    problem := afterword.message_problem(
        queue, topic, bytes, key, dedupe_key, priority, deliver_at, content_type, headers, tenant, replace_key);
    if problem is not null then
        raise invalid_parameter_value using message = problem;
    end if;
    if dedupe_key is not null then
        holder := afterword.reserve(afterword.key_scope(queue, topic), dedupe_key, id);
        if holder <> id then
            return holder;
        end if;
    end if;
    insert into afterword.log values (
        afterword.draw_above((select high from afterword.cursor order by version desc limit 1)), clock_timestamp(), id,
        deliver_at, coalesce(priority, 0), true, queue, key, dedupe_key, content_type, headers, bytes, topic, tenant,
        replace_key);
    if replace_key is not null then
        perform afterword.replace_earlier(
            afterword.key_scope(queue, topic), replace_key, currval('afterword.log_seq'), keep_due);
    end if;
    return id;
end $$;

-- Stages one message for every subscriber of a topic. It has the caller's rights, so whoever may stage may publish.
create or replace function afterword.publish(
    topic text, payload anycompatible, key text default null, dedupe_key text default null,
    priority integer default 0, deliver_at timestamptz default null, headers jsonb default null,
    content_type text default null, tenant text default null, replace_key text default null,
    keep_due boolean default false)
returns uuid language sql as $$
    select afterword.stage(null, payload, key, dedupe_key, priority, deliver_at, headers, content_type, tenant,
        replace_key, keep_due, coalesce(topic, ''))
$$;

-- Stages one message for each element, in order, and returns their ids. A null array stands for all nulls.
create or replace function afterword.stage_many(
    queues text[], payloads bytea[], keys text[] default null, dedupe_keys text[] default null,
    priorities integer[] default null, deliver_ats timestamptz[] default null, all_headers jsonb[] default null,
    content_types text[] default null, tenants text[] default null, replace_keys text[] default null,
    keep_dues boolean[] default null, topics text[] default null, message_ids uuid[] default null)
returns uuid[] language plpgsql security definer
set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
    candidates uuid[];
    ids uuid[];
    problem text;
    item record;
begin
    -- Whoever may call stage may call this, so that an application needs one grant.
    if not has_function_privilege(
            coalesce(nullif(current_setting('role'), 'none'), session_user), 'afterword.stage'::regproc, 'execute') then
        raise insufficient_privilege using message = 'permission denied for function stage';
    end if;
    select array_agg(coalesce(id, afterword.new_id())), min(afterword.message_problem(queue, topic, payload, key,
        dedupe_key, priority, deliver_at, nullif(type, 'application/json'), headers, tenant, replace_key))
    into candidates, problem
    from unnest(message_ids, queues, topics, payloads, keys, dedupe_keys, priorities, deliver_ats, all_headers,
            content_types, tenants, replace_keys)
        as m (id, queue, topic, payload, key, dedupe_key, priority, deliver_at, headers, type, tenant, replace_key);
    if problem is not null then
        raise invalid_parameter_value using message = problem;
    end if;

    ids := candidates;
    -- Keys are taken in one order by all writers, here and below, or two calls could deadlock.
    for item in
        select afterword.key_scope(queue, topic) collate "C" as scope, key collate "C", id, n
        from unnest(queues, topics, dedupe_keys, candidates) with ordinality as m (queue, topic, key, id, n)
        where key is not null order by 1, 2, n
    loop
        ids[item.n] := afterword.reserve(item.scope, item.key, item.id);
    end loop;

    perform afterword.begin_batch();
    -- A message whose id is not its candidate is a repeat.
    for item in
        with staged as (
            insert into afterword.log
            select nextval('afterword.log_seq'), clock_timestamp(), id, deliver_at, coalesce(priority, 0),
                row_number() over (order by n) = 1, queue, key, dedupe_key, nullif(type, 'application/json'), headers,
                payload, topic, tenant, replace_key
            from unnest(ids, candidates, queues, topics, payloads, keys, dedupe_keys, priorities, deliver_ats,
                    all_headers, content_types, tenants, replace_keys)
                with ordinality as m (id, candidate, queue, topic, payload, key, dedupe_key, priority, deliver_at,
                    headers, type, tenant, replace_key, n)
            where id = candidate
            order by n
            returning seq, id, afterword.key_scope(queue, topic) as scope, replace_key
        ), keeping as (
            select id from unnest(candidates, keep_dues) as m (id, keep_due) where keep_due
        )
        select scope, replace_key, seq, id in (select id from keeping) as keep_due
        from staged where replace_key is not null order by scope, replace_key, seq
    loop
        perform afterword.replace_earlier(item.scope, item.replace_key, item.seq, item.keep_due);
    end loop;
    return coalesce(ids, '{}');
end $$;
