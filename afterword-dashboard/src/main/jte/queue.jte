@import dev.afterword.support.Durations
@import dev.afterword.admin.Status
@param Request request
@param Status.QueueStatus queue
@param boolean canPause
<tr>
    <th scope="row">${queue.name()}</th>
    <td data-label="Lag" class="n strong ${Formats.tone(queue.lag())}">${Durations.format(queue.lag())}</td>
    <td data-label="Backlog" class="n">
        ${Formats.number(queue.backlog())}
        @if(queue.delayed() > 0)<small>+ ${Formats.number(queue.delayed())} delayed</small>@endif
    </td>
    <td data-label="Rate" class="n">${Formats.rate(queue.sentLastMinute())}</td>
    <td data-label="Dead" class="n">
        @if(queue.dead() > 0)
            <a id="dead-${queue.name()}" class="bad strong" href="${Formats.link("/dead", "queue", queue.name())}">${Formats.number(queue.dead())}</a>
        @else
            0
        @endif
    </td>
    <td class="wide">
        @if(queue.paused())<span class="pill warn">paused</span>@endif
        @if(queue.breaker() != null)<span class="pill bad">breaker open</span>@endif
        @if(!queue.served())<span class="pill ${queue.backlog() > 0 ? "bad" : ""}">no relay</span>@endif
        @if(canPause && !queue.paused() && queue.breaker() == null && queue.served())<span class="pill good">served</span>@endif
        @if(queue.blockedKeys() > 0)<span class="pill warn">${Formats.count(queue.blockedKeys(), "key")} blocked, ${Formats.number(queue.held())} held</span>@endif
        @if(queue.paused())<small>By ${queue.pausedBy()}, at ${Formats.time(queue.pausedAt())}</small>@endif
        @if(queue.breaker() != null)<small>${queue.breaker()}</small>@endif
        @if(queue.downstream() != null)
            <small>Behind the destination: ${Formats.count(queue.downstream().waiting(), "job")} waiting for
                <span class="${Formats.tone(queue.downstream().oldestWaiting())}">${Durations.format(queue.downstream().oldestWaiting())}</span>,
                <a class="${Formats.tone(queue.downstream().failed())}" href="${Formats.link("/dead", "queue", queue.name())}">${Formats.number(queue.downstream().failed())} failed</a></small>
        @endif
        @if(queue.downstreamError() != null)<small class="bad">Its jobs cannot be read: ${queue.downstreamError()}</small>@endif
    </td>
    <td class="n">
        @if(canPause)
            <form method="post" action="${queue.paused() ? "/resume" : "/pause"}">
                <input type="hidden" name="csrf" value="${request.csrf()}">
                <button id="pause-${queue.name()}" name="queue" value="${queue.name()}">${queue.paused() ? "Resume" : "Pause"}<span class="unseen"> ${queue.name()}</span></button>
            </form>
        @endif
    </td>
</tr>
