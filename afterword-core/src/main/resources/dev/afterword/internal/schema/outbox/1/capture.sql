-- How far each captured table's WAL has been appended to the log. Its slot is never confirmed past this.
create table afterword.capture (
    slot text primary key,
    source_table text not null,
    source_oid oid not null,
    position pg_lsn, -- null until the rows that were there at the first start are in
    caught_up_at timestamptz not null default now(), -- all that had committed by then is in the log
    lag_bytes bigint not null default 0,
    problem text,
    lost boolean not null default false -- inserts may have been missed; it stays so until the capture is removed
);
