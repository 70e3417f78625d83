@import dev.afterword.webhook.Endpoint
@param Endpoint.State state
@if(state.disabledBecause() != null)<span class="pill bad">disabled</span> ${state.disabledBecause()}@elseif(state.failingSince() != null)<span class="pill warn">failing</span> since ${Formats.time(state.failingSince())}@else<span class="pill">enabled</span>@endif
