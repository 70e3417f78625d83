-- Claims jobs for a worker.
local function promote()
  local due = call('ZRANGEBYSCORE', DELAYED, '-inf', lastDueScore(), 'LIMIT', '0', MOST)
  if #due > 0 then
    call('ZREM', DELAYED, unpack(due))
    for _, id in ipairs(due) do
      call('HSET', BASE .. id, 'delay', '0')
      requeue(id, 'delayed')
    end
  end
end

-- How many jobs the queue's own limits let start now and, if the rate limit forbids any, when to ask again.
local function startsAllowed()
  local allowed = paused and 0 or math.huge
  if maxActive then
    allowed = math.min(allowed, maxActive - call('LLEN', ACTIVE))
  end
  local left = rateMax and rateMax - (call('GET', LIMITER) or 0) or math.huge
  if left > 0 then
    return math.min(allowed, left)
  end
  return 0, NOW + math.max(call('PTTL', LIMITER), 1)
end

local function takeIds(most)
  local ids = {}
  local tail = call('LRANGE', WAIT, -most, '-1')
  call('LTRIM', WAIT, '0', -#tail - 1)
  for i = #tail, 1, -1 do
    ids[#ids + 1] = tail[i]
  end
  if #ids < most then
    local popped = call('ZPOPMIN', PRIORITIZED, most - #ids)
    for i = 1, #popped, 2 do
      ids[#ids + 1] = popped[i]
    end
    if #popped == 0 then
      call('DEL', COUNTER)
    end
  end
  return ids
end

-- Returns the fields of each job, as ClaimedJob reads them.
local function claim(most, token, lockMillis)
  local claimed, active = {}, {}
  for _, id in ipairs(takeIds(most)) do
    local job = BASE .. id
    local name, data, opts, timestamp, made, legacyMade, started, stack, deferredFailure, parent, scheduler, deduplication =
      unpack(call('HMGET', job, 'name', 'data', 'opts', 'timestamp', 'atm', 'attemptsMade', 'ats', 'stacktrace',
        'defa', 'parentKey', 'rjk', 'deid'))
    -- An id with no hash is an obsolete marker, or its job was removed.
    if name or data then
      active[#active + 1] = id
      call('SET', job .. ':lock', token, 'PX', lockMillis)
      call('HSET', job, 'processedOn', NOW, 'ats', started and started + 1 or '1')
      emit('active', id, 'prev', 'waiting')
      claimed[#claimed + 1] = {id, name or '', data or '{}', opts or '{}', tonumber(timestamp) or 0,
        math.max(tonumber(made) or 0, tonumber(legacyMade) or 0), stack or '', deferredFailure or '',
        parent and 'flows' or scheduler and 'job schedulers' or deduplication and 'deduplication' or ''}
    end
  end
  if #active > 0 then
    call('LPUSH', ACTIVE, unpack(active))
    if rateMax and call('INCRBY', LIMITER, #active) == #active then
      call('PEXPIRE', LIMITER, rateWindow)
    end
  end
  return claimed
end

