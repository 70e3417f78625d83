@import dev.afterword.support.Durations
@import dev.afterword.admin.Status
@import java.time.Duration
@import java.util.List
@param Request request
@param Status status
@param List<Status.QueueStatus> queues
@template.layout(request = request, title = "Overview", tab = "overview", content = @`
    <h1 class="unseen">Overview</h1>
    <div id="live" hx-get="/" hx-trigger="every 3s" hx-select="#live" hx-select-oob="#relays" hx-swap="outerHTML">
        <dl class="tiles">
            <div><dt>Worst lag</dt><dd class="${Formats.tone(status.lag())}">${Durations.format(status.lag())}</dd></div>
            <div><dt>Backlog</dt><dd>${Formats.number(queues.stream().mapToLong(Status.QueueStatus::backlog).sum())}</dd></div>
            <div><dt>Delivered</dt><dd>${Formats.rate(queues.stream().mapToLong(Status.QueueStatus::sentLastMinute).sum())}</dd></div>
            <div><dt>Dead letters</dt><dd><a id="all-dead" class="${Formats.tone(status.dead())}" href="/dead">${Formats.number(status.dead())}</a></dd></div>
        </dl>
        <section class="card">
            <h2>Queues</h2>
            @if(queues.isEmpty())
                <div class="empty">
                    <p>Nothing has been staged yet. A queue appears with its first message:</p>
                    <pre>select afterword.stage('order.print', '{"orderId": 42}');</pre>
                </div>
            @else
                <table class="queues">
                    <thead>
                    <tr><th>Queue</th><th class="n">Lag</th><th class="n">Backlog</th><th class="n">Rate</th><th class="n">Dead</th><th>State</th><th><span class="unseen">Action</span></th></tr>
                    </thead>
                    <tbody>
                    @for(var queue : queues)
                        @template.queue(request = request, queue = queue, canPause = status.relaysKnown())
                    @endfor
                    </tbody>
                </table>
            @endif
        </section>
    </div>
    <section class="card">
        <form id="chart-range" class="bar">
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
    <section id="relays" class="card">
        <h2>Relays</h2>
        @if(!status.relaysKnown())
            <p class="empty">Your table has no place to list relays or pauses. Run <code>afterword migrate</code> to add one beside it.</p>
        @elseif(status.relays().isEmpty())
            <p class="empty bad">No relay is alive, so nothing is being delivered. Start one with <code>afterword relay --config FILE</code>.</p>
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
