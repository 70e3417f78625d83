-- Each schedule with its last and next tick. Relays confirm their schedules twice a minute, which `served` reflects.
create or replace view afterword.schedules as
select store, name, cron, zone, target, last_at, last_id, next_at, declared_at > now() - interval '2 minutes' as served
from afterword.schedule;
