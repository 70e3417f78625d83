@import dev.afterword.admin.StoredMessage
@import java.util.List
@import java.util.TreeMap
@param Request request
@param List<StoredMessage.Details> fates
@template.layout(request = request, title = "Message", tab = "messages", content = @`
    !{var details = fates.get(0);}
    !{var message = details.message();}
    <div class="bar">
        <h1><span class="id">${message.id().toString()}</span></h1>
        <a class="button quiet" href="${request.link("/confirm?change=erase", "row", Selections.row("", message.id()), "back", "/messages")}">Erase…</a>
    </div>
    @for(var fate : fates)
        @template.fate(request = request, details = fate)
    @endfor
    <dl class="card facts">
        @if(message.topic() != null)<div><dt>Topic</dt><dd>${message.topic()}</dd></div>@endif
        @if(message.key() != null)
            <div><dt>Key</dt><dd><a href="${request.link("/messages", "q", message.key())}">${message.key()}</a></dd></div>
        @endif
        @if(message.tenant() != null)
            <div><dt>Tenant</dt><dd><a href="${request.link("/messages", "tenant", message.tenant())}">${message.tenant()}</a></dd></div>
        @endif
        <div><dt>Staged</dt><dd>${Formats.time(message.stagedAt())}</dd></div>
        <div><dt>Priority</dt><dd>${message.priority()}</dd></div>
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
`)
