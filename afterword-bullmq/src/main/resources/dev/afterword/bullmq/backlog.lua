-- Returns how many jobs wait, how long the oldest has, in ms, and how many have failed.
-- With no live worker, nothing promotes a due job or recovers one whose lock ran out, so those wait too.
local oldest = tonumber(NOW)

local function consider(id)
  local timestamp, started, opts = unpack(call('HMGET', BASE .. id, 'timestamp', 'processedOn', 'opts'))
  if timestamp then
    local valid, options = pcall(cjson.decode, opts)
    local delay = valid and type(options) == 'table' and tonumber(options.delay) or 0
    oldest = math.min(oldest, tonumber(started) or timestamp + delay)
  end
end

local waiting = call('ZCARD', PRIORITIZED)
for _, list in ipairs({WAIT, PAUSED}) do
  waiting = waiting + call('LLEN', list)
  -- Last-in-first-out jobs and recovered ones hide the oldest from the very end.
  for _, id in ipairs(call('LRANGE', list, '-100', '-1')) do
    consider(id)
  end
end

local least = 0
for _ = 1, MOST do
  local id, score = unpack(call('ZRANGEBYSCORE', PRIORITIZED, least, '+inf', 'WITHSCORES', 'LIMIT', '0', '1'))
  if not id then
    break
  end
  consider(id)
  least = (math.floor(score / PRIORITY_STEP) + 1) * PRIORITY_STEP
end

waiting = waiting + call('ZCOUNT', DELAYED, '-inf', lastDueScore())
oldest = math.min(oldest, firstDue() or oldest)

for _, id in ipairs(call('LRANGE', ACTIVE, -MOST, '-1')) do
  if call('EXISTS', BASE .. id .. ':lock') == 0 then
    waiting = waiting + 1
    consider(id)
  end
end

return {waiting, NOW - oldest, call('ZCARD', FAILED)}
