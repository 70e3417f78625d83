@import dev.afterword.admin.Status
@param Request request
@param Status status
@param String filter
!{var subscribers = status.subscribers().stream().filter(one -> QueueList.passes(one.queue(), filter)).toList();}
<section id="topics" class="card" data-region hidden="${status.subscribers().isEmpty() && status.unrouted().isEmpty()}">
    <h2>Topics @if(subscribers.size() > QueueList.PAGE)<span class="muted">the first ${QueueList.PAGE} of ${Formats.count(subscribers.size(), "subscription")}; filter the queues to find others</span>@endif</h2>
    <table>
        <thead><tr><th>Topic</th><th>Subscriber</th><th>Tenant</th></tr></thead>
        <tbody>
        @for(var topic : status.unrouted().entrySet().stream().limit(QueueList.PAGE).toList())
            <tr>
                <th scope="row" class="name">${topic.getKey()}</th>
                <td><a class="pill warn" href="${request.link("/messages", "q", topic.getKey(), "state", "unrouted")}">${Formats.count(topic.getValue(), "message")} with no subscriber</a></td>
                <td></td>
            </tr>
        @endfor
        @for(var one : subscribers.stream().limit(QueueList.PAGE).toList())
            <tr>
                <th scope="row" class="name">${one.pattern()}</th>
                <td data-label="Subscriber" class="name"><a href="${request.link("/messages", "queue", one.queue())}">${one.queue()}</a>@if(one.catchingUp()) <span class="pill warn">catching up</span>@endif</td>
                <td data-label="Tenant" class="name">${one.tenant() == null ? "All" : one.tenant()}</td>
            </tr>
        @endfor
        </tbody>
    </table>
</section>
<section id="schedules" class="card" data-region hidden="${status.schedules().isEmpty()}">
    <h2>Schedules</h2>
    <table>
        <thead><tr><th>Name</th><th>When</th><th>To</th><th>Last</th><th>Next</th></tr></thead>
        <tbody>
        @for(var schedule : status.schedules())
            <tr>
                <th scope="row" class="name">${schedule.name()}@if(schedule.overdue()) <span class="pill bad">overdue</span>@endif</th>
                <td data-label="When"><code>${schedule.cron()}</code><small>${schedule.zone()}</small></td>
                <td data-label="To" class="name">${schedule.target()}</td>
                <td data-label="Last" class="time">${schedule.last() == null ? "Not yet" : Formats.time(schedule.last())}</td>
                <td data-label="Next" class="time">${Formats.time(schedule.next())}</td>
            </tr>
        @endfor
        </tbody>
    </table>
</section>
