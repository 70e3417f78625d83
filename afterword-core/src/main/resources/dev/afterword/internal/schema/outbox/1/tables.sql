-- A message is in exactly one of three places: not yet sealed (above the cursor or in a gap), in a parcel, or in a
-- receipt. All of these tables are private; the messages view is the way to read them.

-- Cache 1, so that numbers are drawn in the order of time across sessions.
create sequence afterword.log_seq cache 1;

-- Append-only: a row is never updated. The defaults are for COPY, which inserts by the page only while none of them
-- but the sequence is volatile.
create table afterword.log (
    -- The name is all that a writer sees when a reset sequence runs into a row that is not sealed yet.
    seq bigint default nextval('afterword.log_seq') constraint sequence_was_reset_run_afterword_migrate primary key,
    created_at timestamptz not null default statement_timestamp(),
    id uuid not null,
    deliver_at timestamptz,
    priority integer not null default 0,
    wakes boolean not null default true, -- false for all but one row of a batch, which need not wake relays
    queue text collate "C" not null,
    key text collate "C",
    dedupe_key text collate "C",
    content_type text, -- null for JSON, which staging has checked
    headers json,
    payload bytea not null
);
create index log_by_id on afterword.log (id);
create index log_by_key on afterword.log (key, seq) where key is not null;

-- A key is pruned with its message.
create table afterword.dedupe (
    queue text collate "C",
    key text collate "C",
    id uuid not null,
    primary key (queue, key)
);

-- Appended to and read newest first: updating one row slows down for as long as an old snapshot is open.
create table afterword.cursor (
    version bigint primary key,
    high bigint not null, -- the highest sealed number
    looked pg_snapshot, -- when the gaps were last found empty
    written_by xid8 not null -- differs from the row's xmin once the row is restored or replicated elsewhere
);

-- Numbers below the cursor that were not visible. Their writers have transaction ids below the horizon.
create table afterword.gap (
    seqs int8range not null,
    horizon xid8 not null
);
create index gap_by_horizon on afterword.gap (horizon);

-- Unsent messages of one queue and priority, all from one block of 8,192 numbers.
create table afterword.parcel (
    id uuid primary key,
    due_at timestamptz not null, -- when its oldest message was first due; lag counts from here
    ready_at timestamptz, -- when it may be claimed, or its lease ends; null if dead or behind another in its lane
    dead_at timestamptz,
    token uuid, -- of the claim that holds it
    priority integer not null,
    size integer not null,
    largest integer not null, -- no message in it has more bytes
    attempts integer not null default 0,
    expiries integer not null default 0,
    replayed boolean not null default false,
    queue text collate "C" not null,
    seqs int8multirange not null,
    -- Keyed messages wait in lanes, of which only the head may be claimed. A lane is a slot (key = '') or one parked
    -- key of a slot. Its order is (place, lower(seqs)), where place is a cursor version.
    slot integer,
    key text collate "C",
    place bigint,
    -- The last failure, for a parcel of one.
    status_code integer,
    error text,
    cause text collate "C" -- what dead letters are grouped by
) with (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 2000);
create index parcel_ready on afterword.parcel (queue, priority desc, ready_at, lower(seqs))
    include (due_at, size, slot) where ready_at is not null;
create index parcel_lane on afterword.parcel (queue, slot, key, place, lower(seqs)) where slot is not null;
create index parcel_in_lane on afterword.parcel (queue) where slot is not null and dead_at is null;
-- With these, dead letters are counted and grouped without reading them.
create index parcel_dead on afterword.parcel (queue, dead_at) where dead_at is not null;
create index parcel_dead_by_time on afterword.parcel (dead_at) where dead_at is not null;
create index parcel_dead_by_cause on afterword.parcel (queue, cause, dead_at) where dead_at is not null;
create index parcel_blocking on afterword.parcel (queue) where dead_at is not null and slot is not null;
create index parcel_of_one on afterword.parcel (lower(seqs)) where size = 1;
create index parcel_of_several on afterword.parcel (lower(seqs)) where size <> 1;

-- Messages of one block that were sent or discarded together. Only what a receipt names is ever pruned.
create table afterword.receipt (
    settled_at timestamptz not null,
    size integer not null,
    discarded boolean not null default false,
    queue text collate "C" not null,
    seqs int8multirange not null
);
create index receipt_by_time on afterword.receipt (settled_at);
create index receipt_holding on afterword.receipt (discarded, lower(seqs));
-- Each queue is pruned by the relays that serve it, which must not have to walk through the others' history.
create index receipt_by_queue on afterword.receipt (queue, settled_at);

create table afterword.failure (
    seq bigint not null,
    failed_at timestamptz not null,
    attempt integer not null,
    status_code integer,
    error text not null
);
create index failure_by_message on afterword.failure (seq, failed_at);
