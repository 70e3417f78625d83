-- The id of one of this schema's advisory locks. It is a 64-bit hash, so it does not collide with the small ids that
-- applications lock. Whoever needs several takes them in the order prune, seal, lanes, and all before any row lock.
create or replace function afterword.lock_id(name text) returns bigint language sql immutable
return hashtextextended('afterword.' || name collate "C", 0);
