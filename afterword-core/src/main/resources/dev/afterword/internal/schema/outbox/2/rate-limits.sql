alter table afterword.allowance rename to rate_limit;
alter index afterword.allowance_pkey rename to rate_limit_pkey;
