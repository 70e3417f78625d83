-- This file keeps writers out, so it comes last and does nothing that takes long.

-- Format 1's log stays where it is, with no copy. From now on it receives the few messages that outlive their segment.
alter table afterword.log rename to log_carried;
alter table afterword.log_carried
    alter queue drop not null, -- a published message has a topic instead
    add topic text collate "C",
    add tenant text collate "C",
    add replace_key text collate "C";
alter index afterword.log_by_id rename to log_carried_by_id;
alter index afterword.log_by_key rename to log_carried_by_key;

-- The segments form a fixed ring, so the only DDL that pruning needs is TRUNCATE. Creating and dropping partitions
-- would lock writers out, and would break dumps and subscribers of a publication.
create table afterword.log (like afterword.log_carried including defaults) partition by list (((seq >> 36) & 7));
alter table afterword.log replica identity full;
do $$
begin
    for segment in 0..7 loop
        -- The key's name is all that a writer sees when a reset sequence runs into a row that is not sealed yet.
        execute format('create table afterword.log_%1$s partition of afterword.log'
            ' (constraint sequence_was_reset_run_afterword_migrate_%1$s primary key (seq)) for values in (%1$s)', segment);
    end loop;
end $$;
create index log_by_id on afterword.log (id);
create index log_by_key on afterword.log (key, seq) where key is not null;
