-- The relay's tables swing between empty and huge faster than statistics follow, so a plan made for a small table must
-- not be a scan. A wait for a lock ends soon, so that the relay can report it. The functions that these call inherit
-- the settings.
do $$
declare
    entry regproc;
begin
    foreach entry in array array['afterword.seal', 'afterword.promote_due', 'afterword.claim', 'afterword.settle',
            'afterword.queues_with_work', 'afterword.tend_subscriptions', 'afterword.apply_withdrawals',
            'afterword.check_withdrawals'] loop
        execute format('alter function %s set enable_seqscan = off set enable_bitmapscan = off set enable_hashjoin = off'
            ' set enable_mergejoin = off set jit = off set plan_cache_mode = force_generic_plan set work_mem = ''32MB'''
            ' set lock_timeout = ''5s''', entry);
    end loop;
end $$;
