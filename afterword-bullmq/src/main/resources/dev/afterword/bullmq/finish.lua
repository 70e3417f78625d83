-- Records how attempts ended. ARGV from `first` on: for each, the fields of JobResult.write.
-- Returns the ids whose lock was lost, which it leaves alone.
local FIELDS = 7

local function delay(id, wait)
  local due = NOW + wait
  local least = due * DELAY_STEP
  local last = call('ZREVRANGEBYSCORE', DELAYED, least + DELAY_STEP - 1, least, 'WITHSCORES', 'LIMIT', '0', '1')[2]
  call('ZADD', DELAYED, last and math.min(last + 1, least + DELAY_STEP - 1) or least, id)
  call('HSET', BASE .. id, 'delay', wait)
  emit('delayed', id, 'delay', due)
  call('ZADD', MARKER, firstDue(), '1')
end

local function deleteAll(set, ids)
  if #ids > 0 then
    call('ZREM', set, unpack(ids))
    for _, id in ipairs(ids) do
      deleteJob(id)
    end
  end
end

-- A retention is a count and an age in seconds, each -1 for no limit. As in BullMQ, it applies to the whole set.
local function sweep(set, retention)
  local count, age = string.match(retention, '(%S+) (%S+)')
  if age ~= '-1' then
    deleteAll(set, call('ZRANGEBYSCORE', set, '-inf', NOW - age * 1000, 'LIMIT', '0', MOST))
  end
  local excess = count == '-1' and 0 or call('ZCARD', set) - count
  if excess > 0 then
    deleteAll(set, call('ZRANGE', set, '0', math.min(excess, MOST) - 1))
  end
end

local function newArchive(set)
  return {set = set, members = {}, retentions = {}}
end

local function archive(into, id, retention)
  if retention == '0 -1' then
    deleteJob(id)
  else
    local members = into.members
    members[#members + 1] = NOW
    members[#members + 1] = id
    into.retentions[retention] = true
  end
end

local function store(archived)
  if #archived.members > 0 then
    call('ZADD', archived.set, unpack(archived.members))
    for retention in pairs(archived.retentions) do
      sweep(archived.set, retention)
    end
  end
end

local function fail(id, reason)
  local job = BASE .. id
  call('HSET', job, 'finishedOn', NOW)
  call('HDEL', job, 'defa')
  emit('failed', id, 'failedReason', reason, 'prev', 'active')
  -- A deduplication key with no lifetime would go on swallowing new jobs.
  local deduplication = call('HGET', job, 'deid')
  local key = deduplication and BASE .. 'de:' .. deduplication
  if key and call('GET', key) == id and call('PTTL', key) == -1 then
    call('DEL', key)
  end
end

local function finish(first)
  local jobs, locks, lost, ended, endedLocks = {}, {}, {}, {}, {}
  for i = first, #ARGV, FIELDS do
    local job = BASE .. ARGV[i]
    jobs[#jobs + 1] = job
    locks[#locks + 1] = job .. ':lock'
  end
  if #jobs == 0 then
    return lost
  end

  local tokens = call('MGET', unpack(locks))
  local allExist = call('EXISTS', unpack(jobs)) == #jobs
  local completed, failed = newArchive(COMPLETED), newArchive(FAILED)
  local anyFinal = false
  for n, job in ipairs(jobs) do
    local i = first + FIELDS * (n - 1)
    local id, token, kind, attempts, text, rule, stack = unpack(ARGV, i, i + FIELDS - 1)
    if tokens[n] ~= token or call('LREM', ACTIVE, '-1', id) == 0 or not (allExist or call('EXISTS', job) == 1) then
      lost[#lost + 1] = id
    else
      ended[#ended + 1] = id
      endedLocks[#endedLocks + 1] = locks[n]
      if kind == 'COMPLETED' then
        call('HSET', job, 'returnvalue', text, 'finishedOn', NOW, 'atm', attempts)
        emit('completed', id, 'returnvalue', text, 'prev', 'active')
        archive(completed, id, rule)
        anyFinal = true
      elseif kind == 'RELEASED' then
        requeue(id, 'active', true)
      else
        call('HSET', job, 'failedReason', text, 'stacktrace', stack, 'atm', attempts)
        if kind ~= 'RETRY' then
          fail(id, text)
          if kind == 'EXHAUSTED' then
            emit('retries-exhausted', id, 'attemptsMade', attempts)
          end
          archive(failed, id, rule)
          anyFinal = true
        elseif rule == '0' then
          requeue(id, 'active')
        else
          delay(id, rule)
        end
      end
    end
  end

  if #ended > 0 then
    call('DEL', unpack(endedLocks))
    call('SREM', STALLED, unpack(ended))
  end
  store(completed)
  store(failed)
  if anyFinal and call('EXISTS', WAIT, PAUSED, ACTIVE, PRIORITIZED) == 0 then
    call('XADD', EVENTS, '*', 'event', 'drained')
  end
  return lost
end

