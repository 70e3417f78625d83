-- Adds jobs. ARGV: now, job name, a count and that many ids of replays, then id, data, opts, priority for each job.
-- Returns the id of each job that was there already, followed by 1 if it is a replay of a job that is running, else 0.
local refusal = refuseEviction()
if refusal then
  return refusal
end

local name, first = ARGV[2], 4 + ARGV[3]

-- A finished job would swallow its replay as a duplicate.
local running = {}
for i = 4, first - 1 do
  local id = ARGV[i]
  if call('ZREM', COMPLETED, id) + call('ZREM', FAILED, id) > 0 then
    deleteJob(id)
  else
    running[id] = call('EXISTS', BASE .. id .. ':lock')
  end
end

local jobs = {}
for i = first, #ARGV, 4 do
  jobs[#jobs + 1] = BASE .. ARGV[i]
end
local anyKnown = call('EXISTS', unpack(jobs)) > 0

-- A script that fails is not rolled back, and a hash that is in no list would pass for a duplicate for ever.
-- So the lists are written first, then the hashes, and the events last.
local new, plain, known = {}, {}, {}
for n, job in ipairs(jobs) do
  local i = first + 4 * (n - 1)
  local id = ARGV[i]
  if anyKnown and call('EXISTS', job) == 1 then
    known[#known + 1] = id
    known[#known + 1] = running[id] or 0
  else
    new[#new + 1] = n
    if ARGV[i + 3] == '0' then
      plain[#plain + 1] = id
    else
      prioritize(id, ARGV[i + 3])
    end
  end
end
if #plain > 0 then
  call('LPUSH', readyList(), unpack(plain))
end

for _, n in ipairs(new) do
  local i = first + 4 * (n - 1)
  call('HSET', jobs[n], 'name', name, 'data', ARGV[i + 1], 'opts', ARGV[i + 2],
    'timestamp', NOW, 'delay', '0', 'priority', ARGV[i + 3])
end

for _, n in ipairs(new) do
  local id = ARGV[first + 4 * (n - 1)]
  emit('added', id, 'name', name)
  emit('waiting', id)
end
for i = 1, #known, 2 do
  emit('duplicated', known[i])
end

-- Dashboards find queues by this key.
if not maxEvents then
  call('HSET', META, 'opts.maxLenEvents', '10000')
end
wakeWorker()
trimEvents()
return known
