@import dev.afterword.admin.StoredMessage
@import java.util.TreeMap
@param Request request
@param StoredMessage.Details details
@template.layout(request = request, title = "Message", content = @`
    !{var message = details.message();}
    !{boolean dead = message.status() == StoredMessage.State.FAILED;}
    !{boolean sent = message.status() == StoredMessage.State.COMPLETED;}
    !{boolean jobFailed = details.job().failure() != null;}
    <div class="bar">
        <h1><span class="id">${message.id().toString()}</span> @template.state(message = message, job = details.job())</h1>
        !{String confirm = Formats.withQuery("/confirm", "row", Selections.row(message.queue(), message.id()), "back", request.here());}
        @if(dead || sent)
            <a class="button ${dead || jobFailed ? "primary" : ""}" href="${request.link(confirm, "change", "replay", "kind", dead ? "dead" : jobFailed ? "failed_jobs" : "sent")}">Replay…</a>
            <a class="button" href="${request.link(confirm, "change", "copy", "kind", dead ? "dead" : "sent")}">Replay as new…</a>
        @endif
        @if(dead || jobFailed)<a class="button" href="${request.link(confirm, "change", "discard", "kind", dead ? "dead" : "failed_jobs")}">Discard…</a>@endif
    </div>
    <p id="why" class="notice ${dead || jobFailed ? "bad" : sent && details.job().unknown() == null ? "good" : "warn"}">${details.why()}</p>
    <dl class="card facts">
        <div><dt>Queue</dt><dd>${message.queue()}</dd></div>
        @if(message.key() != null)
            <div><dt>Key</dt><dd><a href="${request.link("/messages", "q", message.key())}">${message.key()}</a></dd></div>
        @endif
        <div><dt>Staged</dt><dd>${Formats.time(message.stagedAt())}</dd></div>
        <div><dt>Priority</dt><dd>${message.priority()}</dd></div>
        <div><dt>Attempts</dt><dd>${message.attempts()}</dd></div>
        @if(details.behind() != null)
            <div><dt>Behind</dt><dd>@template.id(request = request, id = details.behind())</dd></div>
        @endif
    </dl>
    <section class="card">
        <h2>Payload <span class="muted">${details.content().contentType()}, ${Formats.bytes(details.content().payload().length)}</span></h2>
        <pre id="payload" tabindex="0">${Formats.payload(details.content().payload())}</pre>
    </section>
    @if(!details.content().headers().isEmpty())
        <section class="card">
            <h2>Headers</h2>
            <table class="record">
                @for(var header : new TreeMap<>(details.content().headers()).entrySet())
                    <tr><th scope="row">${header.getKey()}</th><td class="wide"><code>${header.getValue()}</code></td></tr>
                @endfor
            </table>
        </section>
    @endif
    @if(!details.failures().isEmpty())
        <section class="card">
            <h2>Failed attempts</h2>
            <table class="record">
                <thead><tr><th>Time</th><th class="n">Attempt</th><th class="n">Status</th><th>Error</th></tr></thead>
                <tbody>
                @for(var failure : details.failures())
                    <tr>
                        <th scope="row" class="time">${Formats.time(failure.at())}</th>
                        <td data-label="Attempt" class="n">${failure.attempt()}</td>
                        <td data-label="Status" class="n">${failure.statusCode()}</td>
                        <td class="wide"><code>${failure.error()}</code></td>
                    </tr>
                @endfor
                </tbody>
            </table>
        </section>
    @endif
`)
