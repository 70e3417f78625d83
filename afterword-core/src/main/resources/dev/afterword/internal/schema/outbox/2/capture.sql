-- A polled table has a row here too. Its name begins with "poll:", and it has no position.
alter table afterword.capture
    -- What decided which rows reach the WAL stream, when a relay last looked. Coverage.java explains them.
    add source_version integer,
    add publication text,
    add partitions text[],
    add alarm text, -- why rows may have been missed although capture goes on; it stays until it is acknowledged
    add index_needed text; -- the statement that would make polling fast
