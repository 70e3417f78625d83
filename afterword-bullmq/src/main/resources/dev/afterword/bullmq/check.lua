-- Fails unless this server is fit to hold jobs.
return refuseEviction() or {}
