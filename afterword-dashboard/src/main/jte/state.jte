@param dev.afterword.admin.StoredMessage.State state
<span class="pill ${switch (state) { case COMPLETED -> "good"; case FAILED -> "bad"; case DISCARDED -> ""; default -> "warn"; }}">${state.toString()}</span>
