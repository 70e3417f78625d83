@import dev.afterword.admin.StoredMessage
@param StoredMessage message
@param StoredMessage.Job job
@if(job.failure() != null)
    <span class="pill bad">job failed</span>
@elseif(job.unknown() != null)
    <span class="pill warn">completed, job unknown</span>
@else
    <span class="pill ${switch (message.status()) { case COMPLETED -> "good"; case FAILED -> "bad"; case PENDING, PROCESSING -> "warn"; default -> ""; }}">${message.status().toString()}</span>
@endif
