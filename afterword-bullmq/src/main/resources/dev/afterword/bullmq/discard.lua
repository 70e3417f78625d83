-- Deletes a failed job, and returns 1 if there was one. ARGV: now, the id.
local id = ARGV[2]
if call('ZREM', FAILED, id) == 0 then
  return {0}
end
-- A deduplication id that still points at this job would swallow its successor.
local deduplication = call('HGET', BASE .. id, 'deid')
if deduplication and call('GET', BASE .. 'de:' .. deduplication) == id then
  call('DEL', BASE .. 'de:' .. deduplication)
end
deleteJob(id)
emit('removed', id, 'prev', 'failed')
trimEvents()
return {1}
