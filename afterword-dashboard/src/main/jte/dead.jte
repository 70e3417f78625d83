@import dev.afterword.admin.Selection
@import dev.afterword.admin.StoredMessage
@import dev.afterword.destination.Downstream
@import java.util.List
@import java.util.Map
@param Request request
@param Selection selection
@param StoredMessage.Page page
@param List<StoredMessage.Cause> causes
@param Map<String, List<Downstream.FailedJob>> jobs = Map.of()
@param String jobsError = null
@template.layout(request = request, title = "Dead letters", tab = "dead", content = @`
    !{boolean filtered = !selection.equals(Selection.deadLetters());}
    <div class="bar">
        <h1>Dead letters</h1>
        @if(!page.messages().isEmpty() || !jobs.isEmpty())
            <a class="button primary" href="${Formats.link("/confirm?deed=replay&all=1", selection)}">Replay all${filtered ? " that match" : ""}…</a>
        @endif
        @if(!page.messages().isEmpty())
            <a class="button" href="${Formats.link("/confirm?deed=discard&all=1", selection)}">Discard all${filtered ? " that match" : ""}…</a>
        @endif
    </div>
    <form class="card filters" action="/dead">
        <label>Queue <input name="queue" value="${selection.queue()}" placeholder="Any"></label>
        <label>Cause <input name="cause" value="${selection.cause()}" placeholder="Any, or such as 500"></label>
        <label>Died since <input type="datetime-local" step="1" name="since" value="${Formats.time(selection.since())}"></label>
        <label>Until <input type="datetime-local" step="1" name="until" value="${Formats.time(selection.until())}"></label>
        <div><button>Filter</button> @if(filtered)<a class="button quiet" href="/dead">Clear</a>@endif</div>
    </form>
    @if(!causes.isEmpty())
        <section id="causes" class="card">
            <h2>By cause</h2>
            <table>
                <thead><tr><th>Cause</th><th>Queue</th><th class="n">Count</th><th>Latest error</th><th>Latest</th></tr></thead>
                <tbody>
                @for(var cause : causes)
                    <tr>
                        <%-- An empty field filters nothing, so its link would select other groups too. --%>
                        <th scope="row">@if(cause.cause().isEmpty() || cause.queue().isEmpty())${cause.cause().isEmpty() ? "(no text)" : cause.cause()}@else<a href="${Formats.link("/dead", selection.inQueue(cause.queue()).withCause(cause.cause()))}">${cause.cause()}</a>@endif</th>
                        <td data-label="Queue">${cause.queue()}</td>
                        <td data-label="Count" class="n strong">${Formats.number(cause.count())}</td>
                        <td class="wide"><code class="snippet">${cause.example()}</code></td>
                        <td data-label="Latest" class="time">${Formats.time(cause.last())}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        </section>
    @endif
    @if(page.messages().isEmpty())
        <p class="card empty">${filtered ? "No dead letter matches this filter." : "There are no dead letters. A message rests here once its attempts have run out, until you replay or discard it."}</p>
    @else
        <form id="letters" class="card" action="/confirm">
            <div class="bar">
                <h2>Newest first</h2>
                <button name="deed" value="replay">Replay selected…</button>
                <button name="deed" value="discard">Discard selected…</button>
            </div>
            <table>
                <thead><tr><th><label class="tick"><input id="tick-all" type="checkbox" aria-label="Select all on this page">Message</label></th><th>Queue</th><th class="n">Attempts</th><th class="n">Status</th><th>Error</th><th>Died</th></tr></thead>
                <tbody>
                @for(var message : page.messages())
                    <tr>
                        <th scope="row"><span class="tick"><input type="checkbox" name="id" value="${message.id().toString()}" aria-label="Select ${message.id().toString()}">@template.id(id = message.id())</span></th>
                        <td data-label="Queue">${message.queue()}<small>${message.key()}</small></td>
                        <td data-label="Attempts" class="n">${message.attempts()}</td>
                        <td data-label="Status" class="n">${message.lastStatusCode()}</td>
                        <td class="wide"><code class="snippet">${message.error()}</code></td>
                        <td data-label="Died" class="time">${Formats.time(message.finishedAt())}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        </form>
    @endif
    <nav class="bar" aria-label="More dead letters">
        @if(request.field("after") != null)<a class="button" href="${Formats.link("/dead", selection)}">Newest</a>@endif
        @if(page.next() != null)<a class="button" rel="next" href="${Formats.link(Formats.link("/dead", selection), "after", page.next())}">Older</a>@endif
    </nav>
    @if(jobsError != null)
        <p class="notice warn">The failed jobs behind a destination cannot be read: ${jobsError}</p>
    @endif
    @for(var entry : jobs.entrySet())
        <section class="card">
            <h2>Newest failed jobs behind ${entry.getKey()}</h2>
            <table>
                <thead><tr><th>Job</th><th class="n">Attempts</th><th>Error</th><th>Failed</th></tr></thead>
                <tbody>
                @for(var job : entry.getValue())
                    <tr>
                        <th scope="row"><a class="id" href="${Formats.link("/messages", "q", job.id())}">${job.id()}</a></th>
                        <td data-label="Attempts" class="n">${job.attempts()}</td>
                        <td class="wide"><code class="snippet">${job.error()}</code></td>
                        <td data-label="Failed" class="time">${Formats.time(job.failedAt())}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        </section>
    @endfor
`)
