-- These run with their owner's rights; every other function can do only what its caller could.
revoke execute on function afterword.stage, afterword.cancel(text, text), afterword.cancel(uuid), afterword.wake_relays
    from public;
grant execute on function afterword.stage_many, afterword.publish to public;
