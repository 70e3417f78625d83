-- Counts the commits that found a relay asleep. It is a sequence because other transactions must see it at once.
create sequence afterword.wake_up_count minvalue 0 start 1;
