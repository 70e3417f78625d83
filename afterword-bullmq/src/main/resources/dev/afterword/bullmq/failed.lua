-- Returns the id, attempts, time and reason of failed jobs, newest first. ARGV: now, the first and the last rank.
local jobs = {}
local found = call('ZREVRANGE', FAILED, ARGV[2], ARGV[3], 'WITHSCORES')
for i = 1, #found, 2 do
  local attempts, reason = unpack(call('HMGET', BASE .. found[i], 'atm', 'failedReason'))
  jobs[#jobs + 1] = {found[i], tonumber(attempts) or 0, tonumber(found[i + 1]), string.sub(reason or '', 1, 4096)}
end
return jobs
