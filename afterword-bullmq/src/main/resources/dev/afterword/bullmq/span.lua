-- Returns how many jobs failed in a span of time, and the ids of the oldest. ARGV: now, two bounds, how many ids.
return {call('ZCOUNT', FAILED, ARGV[2], ARGV[3]), call('ZRANGEBYSCORE', FAILED, ARGV[2], ARGV[3], 'LIMIT', '0', ARGV[4])}
