-- Renews the locks that are still the worker's. ARGV: now, the lifetime, then an id and a token for each job.
for i = 3, #ARGV, 2 do
  local lock = BASE .. ARGV[i] .. ':lock'
  if call('GET', lock) == ARGV[i + 1] then
    call('PEXPIRE', lock, ARGV[2])
    call('SREM', STALLED, ARGV[i])
  end
end
return {}
