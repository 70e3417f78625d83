-- The relay's tables swing between empty and huge faster than statistics follow, so a plan made for a small table
-- must not be a scan. Functions called from these inherit the settings.
do $$
declare
    entry regproc;
begin
    foreach entry in array array['afterword.seal', 'afterword.claim', 'afterword.settle'] loop
        execute format('alter function %s set enable_seqscan = off set enable_bitmapscan = off set enable_hashjoin = off'
            ' set enable_mergejoin = off set jit = off set plan_cache_mode = force_generic_plan set work_mem = ''32MB''', entry);
    end loop;
end $$;

-- These two run with their owner's rights; every other function can do only what its caller could.
revoke execute on function afterword.stage from public;
grant execute on function afterword.stage_many to public;
