-- A worker's one round trip: ends some attempts, and starts others.
-- ARGV: now, how many jobs it wants, the lock's token and lifetime, then the results.
-- Returns the ids whose lock was lost, the jobs, 1 if more could start at once, and when to ask again (0 for never).
-- The trimming comes first, so that a full Redis lets the rest run; see stalled.lua.
trimEvents()
local lost = finish(5)
promote()

local most = math.min(tonumber(ARGV[2]), (startsAllowed()))
local claimed = most > 0 and claim(most, ARGV[3], ARGV[4]) or {}

local allowed, limitedUntil = startsAllowed()
local more = allowed > 0 and call('EXISTS', WAIT, PRIORITIZED) > 0
if more then
  wakeWorker()
end
return {lost, claimed, more and 1 or 0, limitedUntil or firstDue() or 0}
