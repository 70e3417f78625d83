-- These run with their owner's rights; every other function can do only what its caller could.
revoke execute on function afterword.stage, afterword.cancel(text, text), afterword.cancel(uuid) from public;
grant execute on function afterword.stage_many to public;
