-- Requeues the jobs that were active at the last check and have no lock now, and returns their ids.
-- ARGV: now, the interval between checks by any worker, and how often a job may stall.
if call('EXISTS', STALLED_CHECK) == 1 then
  return {}
end
-- A full Redis lets a script go on if its first write is a deletion, and it needs its workers more than ever.
local suspects = call('SMEMBERS', STALLED)
call('DEL', STALLED)
call('SET', STALLED_CHECK, NOW, 'PX', ARGV[2])

local recovered = {}
for _, id in ipairs(suspects) do
  local job = BASE .. id
  if call('EXISTS', job .. ':lock') == 0 and call('LREM', ACTIVE, '1', id) == 1 and call('EXISTS', job) == 1 then
    if call('HINCRBY', job, 'stc', '1') > tonumber(ARGV[3]) and call('HEXISTS', job, 'rjk') == 0 then
      call('HSET', job, 'defa', 'job stalled more than allowable limit')
    end
    requeue(id, 'active', true)
    emit('stalled', id)
    recovered[#recovered + 1] = id
  end
end

for _, id in ipairs(call('LRANGE', ACTIVE, '0', '-1')) do
  call('SADD', STALLED, id)
end
trimEvents()
return recovered
