@import dev.afterword.admin.FailedJobs
@import dev.afterword.admin.Selection
@import dev.afterword.admin.StoredMessage
@import java.util.List
@param Request request
@param Selection selection
@param StoredMessage.Page page
@param List<StoredMessage.Cause> causes
@param FailedJobs jobs
@template.layout(request = request, title = "Dead letters", tab = "dead", content = @`
    !{boolean filtered = !selection.equals(Selection.deadLetters());}
    !{String all = Selections.path("/confirm?all=1", selection);}
    <div class="bar">
        <h1>Dead letters</h1>
        @if(!page.messages().isEmpty() || jobs.matching() > 0)
            <a class="button primary" href="${request.link(all, "change", "replay", "back", request.here())}">Replay all${filtered ? " that match" : ""}…</a>
        @endif
        @if(!page.messages().isEmpty())
            <a class="button" href="${request.link(all, "change", "discard", "back", request.here())}">Discard all${filtered ? " that match" : ""}…</a>
        @endif
    </div>
    @template.unreachable(jobs = jobs)
    @if(jobs.matching() > 0)
        <p class="notice bad">Behind a destination, after delivery: <a href="${request.link(Selections.path("/failed-jobs", selection))}">${Formats.count(jobs.matching(), "failed job")}${jobs.unread() > 0 ? " or more" : ""}</a></p>
    @endif
    @template.causes(request = request, selection = selection, causes = causes)
    @if(page.messages().isEmpty())
        <p class="card empty">${filtered ? "No dead letter matches this filter." : "There are no dead letters. A message rests here once its attempts have run out, until you replay or discard it."}</p>
    @else
        <form id="letters" class="card" action="${request.link("/confirm")}">
            <div class="bar">
                <h2>Newest first</h2>
                <input type="hidden" name="back" value="${request.here()}">
                <button name="change" value="replay">Replay selected…</button>
                <button name="change" value="discard">Discard selected…</button>
            </div>
            <table>
                <thead><tr><th><label class="tick"><input id="tick-all" type="checkbox" aria-label="Select all on this page">Message</label></th><th>Queue</th><th class="n">Attempts</th><th class="n">Status</th><th>Error</th><th>Died</th></tr></thead>
                <tbody>
                @for(var message : page.messages())
                    <tr>
                        <th scope="row"><span class="tick"><input type="checkbox" name="row" value="${Selections.row(message.queue(), message.id())}" aria-label="Select ${message.id().toString()}">@template.id(request = request, id = message.id())</span></th>
                        <td data-label="Queue" class="name">${message.queue()}<small>${message.key()}</small>@if(message.tenant() != null)<small>Tenant ${message.tenant()}</small>@endif@if(message.holds() > 0)<span class="pill bad">holds ${Formats.number(message.holds())}</span>@endif</td>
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
        @if(request.field("after") != null)<a class="button" href="${request.link(Selections.path("/dead", selection))}">Newest</a>@endif
        @if(page.next() != null)<a class="button" rel="next" href="${request.link(Selections.path("/dead", selection), "after", page.next())}">Older</a>@endif
    </nav>
`)
