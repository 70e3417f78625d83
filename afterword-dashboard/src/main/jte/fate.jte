@import dev.afterword.admin.StoredMessage
@param Request request
@param StoredMessage.Details details
!{var message = details.message();}
!{boolean dead = message.status() == StoredMessage.State.FAILED;}
!{boolean sent = message.status() == StoredMessage.State.COMPLETED;}
!{boolean jobFailed = details.job().failure() != null;}
!{String confirm = Formats.withQuery("/confirm", "row", Selections.row(message.queue(), message.id()), "back", request.here());}
<section class="card">
    <div class="bar">
        <h2 class="name">${message.queue().isEmpty() ? "No queue" : message.queue()} @template.state(message = message, job = details.job())
            <span class="muted">${Formats.count(message.attempts(), "attempt")}</span></h2>
        @if(dead || sent)
            <a class="button ${dead || jobFailed ? "primary" : ""}" href="${request.link(confirm, "change", "replay", "kind", dead ? "dead" : jobFailed ? "failed_jobs" : "sent")}">Replay…</a>
            <a class="button" href="${request.link(confirm, "change", "copy", "kind", dead ? "dead" : "sent")}">Replay as new…</a>
        @endif
        @if(dead || jobFailed)
            <a class="button" href="${request.link(confirm, "change", "discard", "kind", dead ? "dead" : "failed_jobs")}">Discard…</a>
        @endif
        @if(message.status() == StoredMessage.State.PENDING)
            <a class="button" href="${request.link(confirm, "change", "cancel", "kind", "waiting")}">Cancel…</a>
        @endif
    </div>
    <p class="why notice ${dead || jobFailed || message.held() ? "bad" : sent && details.job().unknown() == null ? "good" : "warn"}">${details.why()}
        @if(details.behind() != null)<a href="${request.link("/messages/" + details.behind())}">Show that message</a>@endif
    </p>
    @if(!details.failures().isEmpty())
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
    @endif
</section>
