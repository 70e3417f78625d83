-- How to read the log. A message's number, `seq`, says which segment and which block it is in.

-- This is the expression that the log is partitioned by.
create function afterword.segment_of(seq bigint) returns bigint language sql immutable
return (seq >> 36) & 7;

-- The first number of the next segment.
create function afterword.segment_end(seq bigint) returns bigint language sql immutable
return ((seq >> 36) + 1) << 36;

-- Batches and receipts never cross a block of 8,192 numbers, which bounds their size and the search for them.
create function afterword.block_start(seq bigint) returns bigint language sql immutable
return seq & ~8191::bigint;

-- Every stored row: those in a segment, and those that were carried out of one.
create view afterword.retained as
select *, xmax as locked_by from afterword.log
union all
select *, xmax from afterword.log_carried;

-- The rows from `first` up to `next`, which must be in one segment. Naming the segment spares a look into the others.
create function afterword.log_between(first bigint, next bigint) returns setof afterword.retained
language sql stable as $$
    select * from afterword.retained
    where afterword.segment_of(seq) = afterword.segment_of(first) and seq >= first and seq < next
$$;

create function afterword.log_row(number bigint) returns setof afterword.retained language sql stable as $$
    select * from afterword.retained where afterword.segment_of(seq) = afterword.segment_of(number) and seq = number
$$;

-- The cursor: the highest number that has been sealed.
create or replace function afterword.sealed_up_to() returns table (high bigint) language sql stable as $$
    select coalesce((select high from afterword.cursor order by version desc limit 1), 0)
$$;

-- The rows that no relay has looked at yet: those above the cursor, and those that have appeared in a gap below it.
create view afterword.unsealed as
select * from afterword.retained where seq > (select high from afterword.sealed_up_to())
union all
select late.* from afterword.gap, lateral (
    select * from afterword.retained where seq >= lower(seqs) and seq < upper(seqs) offset 0) late;

-- Sets of numbers are multiranges.

create function afterword.only(seq bigint) returns int8multirange language sql immutable
return int8multirange(int8range(seq, seq + 1));

create function afterword.numbers(first bigint, next bigint) returns int8multirange language sql immutable
return int8multirange(int8range(first, next));

create function afterword.members(seqs int8multirange) returns setof bigint language sql immutable as $$
    select generate_series(lower(run), upper(run) - 1) from unnest(seqs) run
$$;

create function afterword.size_of(seqs int8multirange) returns integer language plpgsql immutable as $$
begin
    return (select coalesce(sum(upper(run) - lower(run)), 0) from unnest(seqs) run);
end $$;

create function afterword.first_of(seqs int8multirange, count integer) returns int8multirange
language plpgsql immutable as $$
declare
    run int8range;
begin
    for run in select unnest(seqs) loop
        if count <= upper(run) - lower(run) then
            return seqs * afterword.numbers(null, lower(run) + count);
        end if;
        count := count - (upper(run) - lower(run));
    end loop;
    return seqs;
end $$;
