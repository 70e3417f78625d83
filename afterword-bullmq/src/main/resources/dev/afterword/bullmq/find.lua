-- Returns a failed job as failed.lua does, followed by its name and the start of its data. ARGV: now, the id.
local failedAt = call('ZSCORE', FAILED, ARGV[2])
if not failedAt then
  return {}
end
local attempts, reason, name, data = unpack(call('HMGET', BASE .. ARGV[2], 'atm', 'failedReason', 'name', 'data'))
return {{ARGV[2], tonumber(attempts) or 0, tonumber(failedAt), string.sub(reason or '', 1, 4096),
  name or '', string.sub(data or '', 1, 100000)}}
