-- Gives failed jobs fresh attempts, and returns how many. ARGV: now, then the ids.
local replayed = 0
for i = 2, #ARGV do
  local id = ARGV[i]
  local job = BASE .. id
  if call('ZREM', FAILED, id) == 1 and call('EXISTS', job) == 1 then
    call('HDEL', job, 'finishedOn', 'processedOn', 'failedReason', 'atm', 'attemptsMade', 'ats', 'stc', 'defa')
    -- Its wait counts from now.
    call('HSET', job, 'timestamp', NOW)
    requeue(id, 'failed')
    replayed = replayed + 1
  end
end
trimEvents()
return {replayed}
