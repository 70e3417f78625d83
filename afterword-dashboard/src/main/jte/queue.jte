@import dev.afterword.admin.Status
@import dev.afterword.support.Durations
@param Request request
@param Status.QueueStatus queue
@param boolean canPause
@param String back
!{String name = queue.name();}
!{var jobs = queue.downstream();}
!{var condition = QueueList.condition(queue);}
<tr class="${condition.tone.isEmpty() ? null : "is-" + condition.tone}">
    <th scope="row" class="name"><a id="open-${name}" href="${request.link("/messages", "queue", name)}">${name}</a></th>
    <td data-label="Lag" class="n"><div id="lag-${name}" class="strong ${Formats.tone(queue.lag())}" data-figure>${Durations.format(queue.lag())}</div></td>
    <td data-label="Backlog" class="n"><div id="backlog-${name}" data-figure>
        ${Formats.number(queue.backlog())}
        @if(queue.delayed() > 0)<small>+ ${Formats.number(queue.delayed())} delayed</small>@endif
    </div></td>
    <td data-label="Rate" class="n"><div id="rate-${name}" data-figure>${Formats.rate(queue.sentLastMinute())}</div></td>
    <td data-label="Dead" class="n"><div id="deaths-${name}" data-figure>
        @if(queue.dead() > 0)
            <a id="dead-${name}" class="bad strong" href="${request.link("/dead", "queue", name)}">${Formats.number(queue.dead())}</a>
        @else
            0
        @endif
    </div></td>
    <td class="wide"><div id="state-${name}" data-figure>
        @if(queue.paused())<span class="pill warn">paused</span>@endif
        @if(queue.breaker() != null)<span class="pill bad">breaker open</span>@endif
        @if(!queue.served())<span class="pill ${queue.backlog() > 0 ? "bad" : ""}">no relay</span>@endif
        @if(canPause && !queue.paused() && queue.breaker() == null && queue.served())<span class="pill ${condition == QueueList.Condition.FINE ? "good" : ""}">served</span>@endif
        @if(jobs != null && !Formats.tone(jobs.oldestWaiting()).isEmpty())<span class="pill ${Formats.tone(jobs.oldestWaiting())}">jobs stuck</span>@endif
        @if(queue.blockedKeys() > 0)<span class="pill warn">${Formats.count(queue.blockedKeys(), "key")} blocked, ${Formats.number(queue.held())} held</span>@endif
        @if(queue.paused())<small>By ${queue.pausedBy()}, at ${Formats.time(queue.pausedAt())}</small>@endif
        @if(queue.breaker() != null)<small>${queue.breaker()}</small>@endif
        @if(jobs != null)
            <small>Behind the destination: ${Formats.count(jobs.waiting(), "job")} waiting for
                <span class="${Formats.tone(jobs.oldestWaiting())}">${Durations.format(jobs.oldestWaiting())}</span>,
                <a class="${Formats.tone(jobs.failed())}" href="${request.link("/failed-jobs", "queue", name)}">${Formats.number(jobs.failed())} failed</a></small>
        @endif
        @if(queue.downstreamError() != null)<small class="bad">Its jobs cannot be read: ${queue.downstreamError()}</small>@endif
    </div></td>
    <td class="n">
        @if(canPause)
            <form method="post" action="${request.link(queue.paused() ? "/resume" : "/pause")}">
                <input type="hidden" name="csrf" value="${request.csrf()}">
                <input type="hidden" name="back" value="${back}">
                <button id="pause-${name}" name="queue" value="${name}">${queue.paused() ? "Resume" : "Pause"}<span class="unseen"> ${name}</span></button>
            </form>
        @endif
    </td>
</tr>
