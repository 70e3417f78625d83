@import dev.afterword.destination.Downstream
@param Request request
@param String queue
@param Downstream.Details job
@template.layout(request = request, title = "Failed job", tab = "dead", content = @`
    !{var failure = job.failure();}
    <form class="bar" action="${request.link("/confirm")}">
        <h1>Job <span class="id">${failure.id()}</span> <span class="pill bad">failed</span></h1>
        <input type="hidden" name="kind" value="failed_jobs">
        <input type="hidden" name="row" value="${Selections.row(queue, failure.id())}">
        <input type="hidden" name="back" value="${Formats.withQuery("/failed-jobs", "queue", queue)}">
        <button class="primary" name="change" value="replay">Replay…</button>
        <button name="change" value="discard">Discard…</button>
    </form>
    <p class="notice bad">${failure.error()}</p>
    <dl class="card facts">
        <div><dt>Behind the queue</dt><dd>${queue}</dd></div>
        <div><dt>Name</dt><dd>${job.name()}</dd></div>
        <div><dt>Failed</dt><dd>${Formats.time(failure.failedAt())}</dd></div>
        <div><dt>Attempts</dt><dd>${failure.attempts()}</dd></div>
    </dl>
    <section class="card">
        <h2>Data <span class="muted">up to 100,000 bytes</span></h2>
        <pre id="payload" tabindex="0">${job.data()}</pre>
    </section>
`)
