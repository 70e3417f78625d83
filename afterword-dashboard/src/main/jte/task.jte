@param Request request
@param Tasks.Task task
@param boolean running
@template.layout(request = request, title = task.deed.verb, tab = "dead", content = @`
    <section id="task" class="card stack narrow" hx-get="${running ? request.here() : null}" hx-trigger="${running ? "every 1s" : null}" hx-select="#task" hx-swap="outerHTML">
        @if(running)
            <h1>${task.deed.past} ${Formats.number(task.done)} so far…</h1>
            <progress aria-label="Working"></progress>
            <p class="muted">It goes on if you leave this page.</p>
            <form method="post" action="${request.here()}">
                <input type="hidden" name="csrf" value="${request.csrf()}">
                <button id="stop">Stop</button>
            </form>
        @else
            @if(task.result == null)
                <h1>Stopped after ${Formats.count(task.done, "message")}</h1>
                <p class="notice bad">${task.error}</p>
            @else
                <h1>${task.deed.past} ${Formats.count(task.result.messages(), "message")}@if(task.result.jobs() > 0) and ${Formats.count(task.result.jobs(), "job")}@endif</h1>
                @for(var copy : task.result.copies().stream().limit(10).toList())
                    <p>New message: @template.id(id = copy)</p>
                @endfor
            @endif
            <p><a class="button primary" href="/">Go to the overview</a> <a class="button" href="/dead">Dead letters</a></p>
        @endif
    </section>
`)
