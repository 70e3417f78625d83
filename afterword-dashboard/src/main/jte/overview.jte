@import dev.afterword.support.Durations
@import dev.afterword.admin.Status
@import java.time.Duration
@import java.util.Objects
@param Request request
@param Status status
@param QueueList queues
@template.layout(request = request, title = "Overview", tab = "overview", refreshSeconds = 3, content = @`
    !{var all = status.queues();}
    <h1 class="unseen">Overview</h1>
    <div id="problems" class="notices pinned" data-region data-figure>
        @if(status.relaysKnown() && status.relays().isEmpty())
            <p class="notice bad">No relay is alive, so nothing is being delivered. Start one with <code>afterword relay --config FILE</code>.</p>
        @endif
        @for(var problem : status.problems())
            <p class="notice bad">${problem.toString()}</p>
        @endfor
        @for(var schedule : status.schedules().stream().filter(Status.ScheduleStatus::overdue).toList())
            <p class="notice warn">The schedule ${schedule.name()} was due at ${Formats.time(schedule.next())}, and has not fired.</p>
        @endfor
        @if(!status.unrouted().isEmpty())
            <p class="notice warn">Messages were published to <a href="#topics">${Formats.count(status.unrouted().size(), "topic")} with no subscriber</a>.</p>
        @endif
        @for(var error : all.stream().map(Status.QueueStatus::downstreamError).filter(Objects::nonNull).distinct().toList())
            <p class="notice bad">The jobs behind a destination cannot be read, so stuck or failed ones would not show: ${error}</p>
        @endfor
    </div>
    <div id="tiles" class="tiles" data-region data-figure>
        <a id="by-lag" href="${request.link("/", "sort", "lag")}">Worst lag <b class="${Formats.tone(status.lag())}">${Durations.format(status.lag())}</b></a>
        <a id="by-backlog" href="${request.link("/", "sort", "backlog")}">Backlog <b>${Formats.number(all.stream().mapToLong(Status.QueueStatus::backlog).sum())}</b></a>
        <a id="by-rate" href="${request.link("/", "sort", "rate")}">Delivered <b>${Formats.rate(all.stream().mapToLong(Status.QueueStatus::sentLastMinute).sum())}</b></a>
        <a id="all-dead" href="${request.link("/dead")}">Dead letters <b class="${Formats.tone(status.dead())}">${Formats.number(status.dead())}</b></a>
    </div>
    <section class="card">
        <form class="bar" action="${request.link("/")}">
            <h2>Queues <span class="muted">${queues.sort() == null ? "" : "by " + queues.sort() + " · "}<span id="age"></span></span></h2>
            @if(queues.sort() != null)<a class="button quiet" href="${request.link("/", "filter", queues.filter())}">Troubled first</a>@endif
            <input type="hidden" name="sort" value="${queues.sort()}">
            <input type="search" name="filter" value="${queues.filter()}" placeholder="Filter by name" aria-label="Filter queues by name">
        </form>
        <div id="queues" class="rows" data-region data-steady>
            @if(all.isEmpty() && status.unrouted().isEmpty())
                <div class="empty">
                    <p>Nothing has been staged yet. A queue appears with its first message:</p>
                    <pre>select afterword.stage('order.print', '{"orderId": 42}');</pre>
                </div>
            @elseif(queues.rows().isEmpty())
                <p class="empty">No queue matches.</p>
            @else
                <table class="queues">
                    <thead>
                    <tr><th>Queue</th><th class="n">Lag</th><th class="n">Backlog</th><th class="n">Rate</th><th class="n">Dead</th><th class="wide">State</th><th class="n"><span class="unseen">Action</span></th></tr>
                    </thead>
                    <tbody>
                    @for(var queue : queues.rows())
                        @template.queue(request = request, queue = queue, canPause = status.relaysKnown(), back = queues.path(queues.page()))
                    @endfor
                    </tbody>
                </table>
                @if(queues.matching() > QueueList.PAGE)
                    <nav class="bar pages" aria-label="More queues">
                        <span class="muted">Page ${queues.page()}, of ${Formats.count(queues.matching(), "queue")}</span>
                        @if(queues.page() > 1)<a id="previous" class="button" href="${request.link(queues.path(queues.page() - 1))}">Previous</a>@endif
                        @if(queues.hasNext())<a id="next" class="button" rel="next" href="${request.link(queues.path(queues.page() + 1))}">Next</a>@endif
                    </nav>
                @endif
            @endif
        </div>
    </section>
    <section class="card">
        <form id="chart-range" class="bar" action="${request.link("/history")}">
            <h2>History</h2>
            <select name="queue" aria-label="Queue">
                <option value="">All queues</option>
                @for(var queue : status.queues())
                    <option value="${queue.name()}">${queue.name()}</option>
                @endfor
            </select>
            <select name="span" aria-label="Span">
                <option value="1h">Last hour</option>
                <option value="6h">Last 6 hours</option>
                <option value="24h">Last day</option>
            </select>
        </form>
        <div class="charts">
            <figure><figcaption>Lag</figcaption><div id="lag-chart" role="img" aria-label="Chart of lag"></div></figure>
            <figure><figcaption>Delivered a second</figcaption><div id="rate-chart" role="img" aria-label="Chart of throughput"></div></figure>
        </div>
        <p id="no-history" class="empty" hidden>The charts gain a point every ten seconds while a dashboard runs.</p>
    </section>
    @template.topics(request = request, status = status, filter = queues.filter())
    <section id="relays" class="card" data-region>
        <h2>Relays</h2>
        @if(!status.relaysKnown())
            <p class="empty">Your table has no place to list relays or pauses. Run <code>afterword migrate</code> to add one beside it.</p>
        @elseif(status.relays().isEmpty())
            <p class="empty bad">None has reported in the last 30 seconds.</p>
        @else
            <table>
                <thead><tr><th>Process</th><th>Up for</th><th>Serves</th></tr></thead>
                <tbody>
                @for(var relay : status.relays())
                    <tr>
                        <th scope="row"><span class="pill good">alive</span> ${relay.name()}</th>
                        <td data-label="Up for">${Durations.format(Duration.between(relay.startedAt(), status.at()).abs())}</td>
                        <td data-label="Serves" class="wide">${String.join(", ", relay.routes())}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        @endif
        @if(!status.slots().isEmpty())
            <table>
                <thead><tr><th>Capture slot</th><th class="n">Lag</th><th class="n">WAL kept</th><th>State</th></tr></thead>
                <tbody>
                @for(var slot : status.slots())
                    <tr>
                        <th scope="row">${slot.name()}</th>
                        <td data-label="Lag" class="n ${Formats.tone(slot.lag())}">${Durations.format(slot.lag())}</td>
                        <td data-label="WAL kept" class="n">${Formats.bytes(slot.retainedBytes())}</td>
                        <td class="wide"><span class="pill ${slot.active() ? "good" : "bad"}">${slot.active() ? "being read" : "no reader"}</span> <small class="bad">${slot.problem()}</small></td>
                    </tr>
                @endfor
                </tbody>
            </table>
        @endif
    </section>
`)
