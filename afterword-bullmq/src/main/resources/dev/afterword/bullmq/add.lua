-- Adds jobs. ARGV: now, the job name, the usual opts, a count and that many ids of replays, then for each job its id,
-- data and, unless they are the usual, opts. Opts come as the priority, then the JSON that follows the job's id.
-- Returns the id of each job that was there already, followed by 1 if it is a replay of a job that is running, else 0.
local refusal = refuseEviction()
if refusal then
  return refusal
end

local ARGV = ARGV
local name, first = ARGV[2], 5 + ARGV[4]

local function split(opts)
  return string.match(opts, '^(%d+)(.*)')
end
local usualPriority, usualOpts = split(ARGV[3])

local function optionsAt(i)
  if ARGV[i + 2] == '' then
    return usualPriority, usualOpts
  end
  return split(ARGV[i + 2])
end

-- Dashboards find queues by this key. It comes first, as a full Redis refuses only a script's first write.
call('HSETNX', META, 'opts.maxLenEvents', '10000')

-- A pause that BullMQ 5 and 6 share can leave a job in no list. One that is too long to read counts as holding it.
local listed, tooLong
local function isQueued(id)
  if not listed then
    listed = {}
    for _, list in ipairs({WAIT, PAUSED, ACTIVE}) do
      tooLong = tooLong or call('LLEN', list) > 10 * MOST
      for _, member in ipairs(tooLong and {} or call('LRANGE', list, '0', '-1')) do
        listed[member] = true
      end
    end
  end
  return tooLong or listed[id] or call('ZSCORE', DELAYED, id) or call('ZSCORE', PRIORITIZED, id)
    or call('ZSCORE', BASE .. 'waiting-children', id)
end

-- A job that will not run again would make its replay look like a duplicate, so it is reset.
local running = {}
for i = 5, first - 1 do
  local id = ARGV[i]
  local job = BASE .. id
  if call('ZREM', COMPLETED, id) + call('ZREM', FAILED, id) > 0 or (call('EXISTS', job) == 1 and not isQueued(id)) then
    deleteJob(id)
  else
    running[id] = call('EXISTS', job .. ':lock')
    -- A job that has stalled too often would fail without running.
    call('HDEL', job, 'stc', 'defa')
  end
end

local jobs = {}
for i = first, #ARGV, 3 do
  jobs[#jobs + 1] = BASE .. ARGV[i]
end
local anyKnown = call('EXISTS', unpack(jobs)) > 0

-- A script that fails is not rolled back, and a hash that is in no list would pass for a duplicate for ever.
-- So the lists are written first, then the hashes, and the events last.
local new, plain, known, taken = {}, {}, {}, {}
for n, job in ipairs(jobs) do
  local i = first + 3 * (n - 1)
  local id = ARGV[i]
  if taken[id] or (anyKnown and call('EXISTS', job) == 1) then
    known[#known + 1] = id
    known[#known + 1] = running[id] or 0
  else
    taken[id] = true
    new[#new + 1] = n
    local priority = optionsAt(i)
    if priority == '0' then
      plain[#plain + 1] = id
    else
      prioritize(id, priority)
    end
  end
end
if #plain > 0 then
  call('LPUSH', readyList(), unpack(plain))
end

for _, n in ipairs(new) do
  local i = first + 3 * (n - 1)
  local priority, opts = optionsAt(i)
  call('HSET', jobs[n], 'name', name, 'data', ARGV[i + 1], 'opts', '{"jobId":' .. cjson.encode(ARGV[i]) .. opts,
    'timestamp', NOW, 'delay', '0', 'priority', priority)
end

for _, n in ipairs(new) do
  local id = ARGV[first + 3 * (n - 1)]
  emit('added', id, 'name', name)
  emit('waiting', id)
end
for i = 1, #known, 2 do
  emit('duplicated', known[i])
end

wakeWorker()
trimEvents()
return known
