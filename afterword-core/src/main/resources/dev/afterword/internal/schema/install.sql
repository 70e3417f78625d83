-- Installs or upgrades Afterword's ${part}. It is one statement, so it is atomic in any tool, and it skips what the
-- database already has. It waits only briefly for each lock, and tries again, so that writers never queue behind it.
do $install$
declare
    this_part constant text := '${part}';
    functions_part constant text := '${part} functions';
    starts_from constant integer := ${from};
    revision constant integer := ${revision};
    new_digest constant text := '${digest}';
    -- The functions, views, types and triggers of release 0.1.0, of this release, and those replaced in place.
    first_objects constant text[] := '${first_objects}';
    new_objects constant text[] := '${objects}';
    kept_objects constant text[] := '${kept_objects}';
    caller_settings constant text[] :=
        array[current_setting('role'), current_setting('search_path'), current_setting('lock_timeout')];
    give_up_at timestamptz;
    home oid;
    installed integer;
    installed_functions record;
    old_objects text[];
    old_functions oid[];
    old_relations oid[];
    old_grants jsonb;
    obsolete text[];
    step record;
    item record;
    command text;
    dropped boolean;
    dependents text;
begin
    perform pg_advisory_xact_lock(hashtext('afterword migrations'), hashtext('${schema}'));
    perform set_config('search_path', 'pg_catalog, pg_temp', true);
    give_up_at := clock_timestamp() + interval '${timeout}';
    -- Creating a schema that exists would still need the right to create one.
    if to_regnamespace('"${schema}"') is null then
        create schema "${schema}";
    end if;
    home := '"${schema}"'::regnamespace;
    -- New objects must belong to the owner of the old ones, even when an administrator runs the upgrade.
    perform set_config('role', pg_get_userbyid(relowner), true) from pg_class
    where oid = to_regclass('afterword.schema_version') and pg_get_userbyid(relowner) <> current_user;
    if to_regclass('afterword.schema_version') is null then
        create table afterword.schema_version (
            part text,
            version integer,
            applied_at timestamptz not null default now(),
            primary key (part, version)
        );
    end if;

    select coalesce(max(version), 0) into installed from afterword.schema_version where part = this_part;
    select version, to_jsonb(v) ->> 'digest' as digest into installed_functions
    from afterword.schema_version v where part = functions_part order by version desc limit 1;
    if installed < starts_from then
        raise 'This script upgrades the % from version %, but the database has version %',
            this_part, starts_from, installed;
    end if;

    -- Older code never puts its functions over newer ones.
    while installed <= ${latest} and coalesce(installed_functions.version, 0) <= revision
            and (installed, installed_functions.version, installed_functions.digest)
                is distinct from (${latest}, revision, new_digest) loop
        begin
            -- Autovacuum gives way only to a request that waits for a second. This lock mode lets writers pass.
            perform set_config('lock_timeout', '3s', true);
            for item in select oid::regclass as name from pg_class
                    where relnamespace = home and relkind in ('r', 'p') and installed < ${latest}
                        and oid in (select relation from pg_locks where mode = 'ShareUpdateExclusiveLock') loop
                execute format('lock table only %s in share update exclusive mode', item.name);
            end loop;
            perform set_config('lock_timeout', '200ms', true);

            if not exists (select from pg_attribute
                    where attrelid = 'afterword.schema_version'::regclass and attname = 'usable_from') then
                -- Code may use the schema if, for every row, it knows at least version `usable_from` of that part.
                alter table afterword.schema_version
                    add usable_from integer, add digest text, add objects text[];
            end if;
            old_objects := coalesce(
                (select objects from afterword.schema_version where part = functions_part order by version desc limit 1),
                case when installed > 0 then first_objects else '{}' end);
            old_functions := array(
                select oid from pg_proc where pronamespace = home and 'function ' || proname = any (old_objects));
            old_relations := array(select oid from pg_class where relnamespace = home);
            select coalesce(jsonb_agg(granted), '[]') into old_grants from (
                select 'function' as kind, proname as name, acl.grantee, acl.privilege_type, acl.is_grantable
                from pg_proc, aclexplode(coalesce(proacl, acldefault('f', proowner))) acl where oid = any (old_functions)
                union all
                select 'table', relname, acl.grantee, acl.privilege_type, acl.is_grantable
                from pg_class, aclexplode(relacl) acl where relnamespace = home) granted;

            -- Views are locked first and the log last, in the order that readers lock them. What a writer calls must
            -- therefore use no view, or steady writing would keep the upgrade from ever getting both.
            -- A view that users may build on keeps its columns, but lets go of the tables until it is replaced.
            for item in
                select c.oid::regclass as name, string_agg(format('null::%s%s as %I', format_type(atttypid, atttypmod),
                    ' collate ' || nullif(attcollation, 0)::regcollation, attname), ', ' order by attnum) as columns
                from pg_class c join pg_attribute on attrelid = c.oid and attnum > 0
                where relnamespace = home and relkind = 'v' and 'view ' || relname = any (kept_objects) group by c.oid
            loop
                execute format('create or replace view %s as select %s', item.name, item.columns);
            end loop;

            -- The other old objects give up their names now, and are dropped as soon as nothing depends on them.
            obsolete := '{}';
            for item in
                select * from (
                    select 'function' as kind, proname as name, '(' || oidvectortypes(proargtypes) || ')' as arguments, oid
                    from pg_proc where pronamespace = home
                    union all
                    select case relkind when 'v' then 'view' else 'type' end, relname, '', oid
                    from pg_class where relnamespace = home and relkind in ('v', 'c')
                    union all
                    select 'type', typname, '', oid from pg_type where typnamespace = home and typtype in ('e', 'd')) o
                where kind || ' ' || name = any (old_objects) and kind || ' ' || name <> all (kept_objects)
                order by kind
            loop
                execute format('alter %s afterword.%I%s rename to %I',
                    item.kind, item.name, item.arguments, item.name || '_old');
                obsolete := obsolete || case item.kind when 'function' then 'function ' || item.oid
                    else format('%s afterword.%I', item.kind, item.name || '_old') end;
            end loop;

            for step in select * from (values
${steps}
                    (null, null)) steps (version, source)
            loop
                -- A function that was replaced under another signature would make calls ambiguous.
                obsolete := obsolete || array(
                    select 'function ' || oid from pg_proc old
                    where oid = any (old_functions) and 'function ' || oid <> all (obsolete) and exists (
                        select from pg_proc
                        where pronamespace = home and proname = old.proname and oid <> all (old_functions)));
                if step.version is null then
                    -- Dropping a trigger keeps writers out, so it comes after the slow work on tables.
                    for item in select tgname, tgrelid::regclass from pg_trigger join pg_class c on c.oid = tgrelid
                            where relnamespace = home and tgparentid = 0 and 'trigger ' || tgname = any (old_objects) loop
                        -- Left to itself, the drop would lock partitions before their parent, against the writers.
                        execute format('lock table %s', item.tgrelid);
                        execute format('drop trigger %I on %s', item.tgname, item.tgrelid);
                    end loop;
                    old_objects := '{}';
                end if;
                loop
                    dropped := false;
                    foreach command in array obsolete loop
                        begin
                            execute 'drop ' || case when command like 'function %'
                                then 'function ' || substr(command, 10)::oid::regprocedure else command end;
                            obsolete := array_remove(obsolete, command);
                            dropped := true;
                        exception when dependent_objects_still_exist then
                            get stacked diagnostics dependents = pg_exception_detail;
                        end;
                    end loop;
                    exit when not dropped;
                end loop;
                if step.version > installed or step.version is null and step.source is not null then
                    execute step.source;
                end if;
            end loop;
            if obsolete <> '{}' then
                raise dependent_objects_still_exist using message = 'The upgrade replaces something that an object of '
                    || 'yours depends on. Drop that object, and create it again afterwards: ' || dependents;
            end if;

            -- Each role keeps what it had on an object of the same name. What is new goes to the roles that had the
            -- same right on all of the outbox, which the log and the version table stand for.
            for command in
                with had as (
                    select * from jsonb_to_recordset(old_grants)
                        as (kind text, name name, grantee oid, privilege_type text, is_grantable boolean)
                ), on_all as (
                    select grantee, privilege_type from had where kind = 'table' and name = 'log'
                    intersect
                    select grantee, privilege_type from had where kind = 'table' and name = 'schema_version'
                ), functions as (
                    select oid::regprocedure::text as target, proname as name from pg_proc
                    where pronamespace = home and 'function ' || proname = any (new_objects)
                ), relations as (
                    select oid::regclass::text as target, relname as name, relkind from pg_class
                    where relnamespace = home and relkind in ('r', 'p', 'v', 'S') and oid <> all (old_relations)
                ), due as (
                    select 'function ' || target as target, grantee, privilege_type, is_grantable
                    from functions join had using (name)
                    where kind = 'function' and (grantee <> 0 or 'function ' || name = any (kept_objects))
                    union
                    select 'function ' || target, grantee, 'EXECUTE', false from functions, on_all
                    where privilege_type = 'DELETE' and not has_function_privilege('public', target, 'execute')
                    union
                    select target, grantee, privilege_type, is_grantable from relations join had using (name)
                    where kind = 'table'
                    union
                    select target, grantee, privilege_type, false from relations, on_all where relkind <> 'S'
                    union
                    select target, grantee, privilege_type, false from relations, had
                    where relkind = 'S' and had.name = 'log_seq'
                )
                select format('grant %s on %s to %s%s', privilege_type, target,
                    case grantee when 0 then 'public' else grantee::regrole::text end,
                    case when is_grantable then ' with grant option' end) from due
                union all
                select format('revoke execute on function %s from public', target) from functions
                where name in (select name from had where kind = 'function' group by name having bool_and(grantee <> 0))
            loop
                execute command;
            end loop;

            insert into afterword.schema_version (part, version, usable_from)
            select this_part, version, usable_from
            from unnest('${tables_usable_from}'::integer[]) with ordinality as versions (usable_from, version)
            where version > installed;
            delete from afterword.schema_version where part = functions_part;
            insert into afterword.schema_version (part, version, usable_from, digest, objects)
            values (functions_part, revision, ${functions_usable_from}, new_digest, new_objects);
            exit;
        exception when lock_not_available or deadlock_detected then
            -- Leaving the block has undone this attempt and released its locks.
            if clock_timestamp() > give_up_at then
                raise lock_not_available using message = format(
                    'The upgrade of the %s changed nothing, because its tables stayed locked for ${timeout}. Run it '
                    'again once the backup or long transaction has ended. Processes that hold locks on them: %s',
                    this_part, (select string_agg(distinct pid::text, ', ') from pg_locks join pg_class c on c.oid = relation
                        where relnamespace = home and granted and pid <> pg_backend_pid()
                            and database = (select oid from pg_database where datname = current_database())));
            end if;
            perform pg_sleep(0.3 + random() / 2);
        end;
    end loop;
    perform set_config('role', caller_settings[1], true), set_config('search_path', caller_settings[2], true),
        set_config('lock_timeout', caller_settings[3], true);
end $install$;
