@import dev.afterword.admin.FailedJobs
@import dev.afterword.admin.Selection
@param Request request
@param Selection selection
@param int offset
@param FailedJobs jobs
@template.layout(request = request, title = "Failed jobs", tab = "dead", content = @`
    !{String all = Selections.path("/confirm?all=1&kind=failed_jobs", selection);}
    !{String list = Selections.path("/failed-jobs", selection);}
    <div class="bar">
        <h1>${Formats.count(jobs.matching(), "failed job")}</h1>
        @if(jobs.matching() > 0)
            <a class="button primary" href="${request.link(all, "change", "replay", "back", list)}">Replay all that match…</a>
            <a class="button" href="${request.link(all, "change", "discard", "back", list)}">Discard all that match…</a>
        @endif
    </div>
    @template.unreachable(jobs = jobs)
    @if(jobs.unread() > 0)
        <p class="notice warn">Only the newest 50,000 of each queue are listed and counted here. Older ones: ${Formats.number(jobs.unread())}.</p>
    @endif
    @template.causes(request = request, selection = selection, causes = jobs.causes())
    @if(!jobs.jobs().isEmpty())
        <form id="letters" class="card" action="${request.link("/confirm")}">
            <div class="bar">
                <h2>By queue, newest first</h2>
                <input type="hidden" name="kind" value="failed_jobs">
                <input type="hidden" name="back" value="${request.here()}">
                <button name="change" value="replay">Replay selected…</button>
                <button name="change" value="discard">Discard selected…</button>
            </div>
            <table>
                <thead><tr><th><label class="tick"><input id="tick-all" type="checkbox" aria-label="Select all on this page">Job</label></th><th>Queue</th><th class="n">Attempts</th><th>Error</th><th>Failed</th></tr></thead>
                <tbody>
                @for(var job : jobs.jobs())
                    !{var failure = job.failure();}
                    <tr>
                        <th scope="row" class="name"><span class="tick"><input type="checkbox" name="row" value="${Selections.row(job.queue(), failure.id())}" aria-label="Select ${failure.id()}"><a href="${request.link("/failed-job", "queue", job.queue(), "id", failure.id())}"><code>${failure.id()}</code></a></span></th>
                        <td data-label="Queue" class="name">${job.queue()}</td>
                        <td data-label="Attempts" class="n">${failure.attempts()}</td>
                        <td class="wide"><code class="snippet">${failure.error()}</code></td>
                        <td data-label="Failed" class="time">${Formats.time(failure.failedAt())}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        </form>
    @endif
    <nav class="bar" aria-label="More failed jobs">
        @if(offset > 0)<a class="button" href="${request.link(list)}">Newest</a>@endif
        @if(offset + DeadLetters.PAGE < jobs.matching())<a class="button" rel="next" href="${request.link(list, "from", offset + DeadLetters.PAGE)}">Older</a>@endif
    </nav>
`)
