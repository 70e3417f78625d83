@param dev.afterword.admin.FailedJobs jobs
@for(var queue : jobs.unreachable().entrySet())
    <p class="notice bad">The jobs behind ${queue.getKey()} cannot be read, so any that failed are missing here: ${queue.getValue()}</p>
@endfor
