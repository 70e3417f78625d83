-- Is put in front of every script. The keys come in the order of QueueKeys.FIXED.
local META, WAIT, PAUSED, PRIORITIZED, COUNTER, DELAYED, ACTIVE, COMPLETED, FAILED,
      MARKER, EVENTS, STALLED, STALLED_CHECK, LIMITER = unpack(KEYS)
local BASE = string.sub(META, 1, -5)
-- The client's time in ms. Redis takes a string faster than a number, so numbers stay strings where they can.
local NOW = ARGV[1]
local call = redis.call

local PRIORITY_STEP = 2 ^ 32
local DELAY_STEP = 4096
-- The most ids that one step takes on: it keeps Redis responsive, and unpack within its limit.
local MOST = 1000

local paused, version, maxEvents, maxActive, rateMax, rateWindow = unpack(
  call('HMGET', META, 'paused', 'version', 'opts.maxLenEvents', 'concurrency', 'max', 'duration'))

local function refuseEviction()
  local policy = string.match(call('INFO', 'memory'), 'maxmemory_policy:(%S+)')
  if policy and policy ~= 'noeviction' then
    return redis.error_reply('EVICTION Its maxmemory-policy is ' .. policy
      .. ', which can drop jobs or their locks. Set it to noeviction.')
  end
end

-- BullMQ 5 renames `wait` to `paused` for a pause, and on resuming overwrites `wait`. BullMQ 6 leaves `wait` alone.
local function readyList()
  if not paused then
    return WAIT
  end
  if call('EXISTS', PAUSED) == 1 then
    return PAUSED
  end
  local major = tonumber(string.match(version or '', '^bullmq:(%d+)')) or 0
  return (major >= 6 or call('EXISTS', WAIT) == 1) and WAIT or PAUSED
end

local function prioritize(id, priority)
  call('ZADD', PRIORITIZED, priority * PRIORITY_STEP + call('INCR', COUNTER) % PRIORITY_STEP, id)
end

local function emit(event, id, ...)
  call('XADD', EVENTS, '*', 'event', event, 'jobId', id, ...)
end

local function trimEvents()
  call('XTRIM', EVENTS, 'MAXLEN', '~', maxEvents or '10000')
end

local function wakeWorker()
  if not paused then
    call('ZADD', MARKER, '0', '0')
  end
end

-- Makes a stored job ready again, behind the others of its priority or ahead of them.
local function requeue(id, previous, ahead)
  local priority = tonumber(call('HGET', BASE .. id, 'priority')) or 0
  if priority <= 0 then
    call(ahead and 'RPUSH' or 'LPUSH', readyList(), id)
  elseif ahead then
    call('ZADD', PRIORITIZED, priority * PRIORITY_STEP, id)
  else
    prioritize(id, priority)
  end
  emit('waiting', id, 'prev', previous)
  wakeWorker()
end

local function deleteJob(id)
  local job = BASE .. id
  call('DEL', job, job .. ':logs', job .. ':dependencies', job .. ':processed', job .. ':failed', job .. ':unsuccessful')
end

-- When the first delayed job is due, if there is one.
local function firstDue()
  local score = call('ZRANGE', DELAYED, '0', '0', 'WITHSCORES')[2]
  return score and math.floor(score / DELAY_STEP)
end

local function lastDueScore()
  return (NOW + 1) * DELAY_STEP - 1
end

