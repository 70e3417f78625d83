-- Format 2 of the log adds topics, tenants and timers, and splits the log into segments that are emptied whole.

-- A batch or receipt is found by number through its width class: one that holds a number cannot start further below
-- it than its width. This function is part of two indexes, so it must never change.
create function afterword.width(seqs int8multirange) returns integer language sql immutable
-- It reads its argument only twice, since each read of a large multirange unpacks it anew.
return (array[1, 16, 256, 8192])[width_bucket(upper(seqs) - lower(seqs), array[2, 17, 257]::bigint[]) + 1];

-- A publication of all tables refuses updates and deletes on a table with neither a key nor a replica identity.
alter table afterword.gap replica identity full;
alter table afterword.receipt replica identity full;
alter table afterword.failure replica identity full;

alter table afterword.parcel rename to batch;
alter table afterword.batch rename slot to key_partition;
alter table afterword.batch rename place to position;
alter table afterword.batch
    -- True until a relay has seen ready_at pass. Claims look only at the other batches, so delays cost them nothing.
    add waiting boolean not null default true,
    -- Its messages have different delivery times or priorities. It is split when the earliest is due.
    add mixed boolean not null default false;
drop index afterword.parcel_ready, afterword.parcel_of_one, afterword.parcel_of_several;
create index batch_ready on afterword.batch (queue, priority desc, ready_at, lower(seqs))
    where ready_at is not null and not waiting;
create index batch_waiting on afterword.batch (ready_at) where ready_at is not null and waiting;
create index batch_by_number on afterword.batch (afterword.width(seqs), lower(seqs));
alter index afterword.parcel_pkey rename to batch_pkey;
alter index afterword.parcel_lane rename to batch_lane;
alter index afterword.parcel_in_lane rename to batch_in_lane;
alter index afterword.parcel_dead rename to batch_dead;
alter index afterword.parcel_dead_by_time rename to batch_dead_by_time;
alter index afterword.parcel_dead_by_cause rename to batch_dead_by_cause;
alter index afterword.parcel_blocking rename to batch_blocking;

alter table afterword.receipt
    add cancelled boolean not null default false, -- taken out before delivery; such a receipt is also `discarded`
    add withdrawn boolean not null default false, -- cancelled for all queues by the application, not for one by an operator
    add topic text collate "C"; -- of messages that no subscription matched, whose receipt has the queue ''
drop index afterword.receipt_holding;
create index receipt_by_number on afterword.receipt (afterword.width(seqs), lower(seqs));

-- Null in the rows of format 1, where a message had only one queue.
alter table afterword.failure add queue text collate "C";

alter table afterword.queue add unreachable_since timestamptz;

-- Every writer reads the newest version of the cursor. For a table of a few rows the planner would choose a scan, and
-- keep that plan while the table grows. So it always holds a hundred versions before the first, which pruning leaves.
insert into afterword.cursor select version, 0, null, '0' from generate_series(-99, 0) version;

create table afterword.subscription (
    id bigint generated always as identity primary key,
    queue text collate "C" not null,
    pattern text collate "C" not null,
    tenant text collate "C" not null, -- '' for the messages of every tenant, and those with none
    prefix text collate "C" not null, -- the pattern up to its first *, by which a topic finds it
    -- The numbers that it covers. Unsubscribing sets the upper bound, and the row goes once all below it is sealed.
    seqs int8range not null,
    since timestamptz not null,
    -- While it catches up, the numbers that it has been through. Sealing serves it only once this is null.
    caught_up int8multirange
);
create unique index subscription_current on afterword.subscription (queue, pattern, tenant) where upper_inf(seqs);
create index subscription_by_topic on afterword.subscription (tenant, prefix);
create index subscription_changing on afterword.subscription (id) where caught_up is not null or not upper_inf(seqs);

-- The newest message of each replace key, and the one before it.
create table afterword.replaceable (
    queue text collate "C",
    key text collate "C",
    seq bigint not null,
    replaced bigint,
    primary key (queue, key)
) with (fillfactor = 90);

-- Messages that were cancelled or replaced, until a relay has taken them out of their batches.
create table afterword.withdrawal (seq bigint primary key);

-- For each block of numbers, the rows that no queue needs any more and that have not been deleted yet.
create table afterword.garbage (
    block bigint primary key,
    seqs int8multirange not null
);
