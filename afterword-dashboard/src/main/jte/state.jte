@import dev.afterword.admin.StoredMessage
@param StoredMessage message
@param StoredMessage.Job job
@if(job.failure() != null)
    <span class="pill bad">job failed</span>
@elseif(job.unknown() != null)
    <span class="pill warn">completed, job unknown</span>
@elseif(message.held())
    <span class="pill bad">held</span>
@else
    <span class="pill ${switch (message.status()) { case COMPLETED -> "good"; case FAILED -> "bad"; case DISCARDED, CANCELLED -> ""; default -> "warn"; }}">${message.status().toString()}</span>
@endif
@if(message.holds() > 0)
    <span class="pill bad">holds ${Formats.number(message.holds())}</span>
@endif
