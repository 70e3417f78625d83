@param Request request
@param Tasks.Task task
@param boolean running
@template.layout(request = request, title = task.change.verb, refreshSeconds = running ? 1 : 0, content = @`
    !{var result = task.result;}
    <section id="task" class="card stack narrow" data-region>
        @if(running)
            <h1>${task.change.past} ${Formats.number(task.done)} so far…</h1>
            <progress aria-label="Working"></progress>
            <p class="muted">It goes on if you leave this page. Every page links back to it until it ends.</p>
            <form method="post" action="${request.link(task.path)}">
                <input type="hidden" name="csrf" value="${request.csrf()}">
                <button id="stop">Stop</button>
            </form>
        @else
            @if(result == null)
                <h1>Failed after ${Formats.count(task.done, "message")}</h1>
                <p class="notice bad">${task.error}</p>
            @else
                @if(result.stopped())
                    <h1>Stopped after ${Formats.count(task.done, "message")}</h1>
                    <p class="notice warn">It did not finish. The rest are as they were.</p>
                @elseif(result.messages() + result.jobs() == 0)
                    <h1>Nothing changed</h1>
                    @if(result.skipped().isEmpty())<p class="notice warn">Nothing matched the selection any more. Activity shows whether someone else came first.</p>@endif
                @else
                    <h1>${task.change.past} @if(result.messages() > 0)${Formats.count(result.messages(), "message")}@endif${result.messages() > 0 && result.jobs() > 0 ? " and " : ""}@if(result.jobs() > 0)${Formats.count(result.jobs(), "job")}@endif</h1>
                @endif
                @for(var skipped : result.skipped().entrySet().stream().limit(10).toList())
                    <p class="notice warn">@template.id(request = request, id = skipped.getKey()) was left alone: ${skipped.getValue()}.</p>
                @endfor
                @for(var copy : result.copies().stream().limit(10).toList())
                    <p>New message: @template.id(request = request, id = copy)</p>
                @endfor
            @endif
            <p><a class="button primary" href="${request.link(task.back)}">Go back</a> <a class="button" href="${request.link("/")}">Go to the overview</a></p>
        @endif
    </section>
`)
