@import dev.afterword.admin.Search
@import dev.afterword.admin.Selection
@import dev.afterword.admin.StoredMessage
@import java.util.List
@param Request request
@param Search search
@param Search.Page page
@param List<StoredMessage> ofKey
@template.layout(request = request, title = "Messages", tab = "messages", content = @`
    <div class="bar">
        <h1>Messages@if(search.text() != null) with “${search.text()}”@endif</h1>
        @if(search.text() == null && search.queue() != null && search.state() == StoredMessage.State.PENDING)
            !{var waiting = Selection.waitingMessages().inQueue(search.queue()).ofTenant(search.tenant()).between(search.since(), null);}
            <a class="button" href="${request.link(Selections.path("/confirm?all=1&kind=waiting&change=cancel", waiting), "back", request.here())}">Cancel all that match…</a>
        @endif
    </div>
    <form class="card filters" action="${request.link("/messages")}">
        <label>Text <input name="q" value="${search.text()}" placeholder="In an id, key, header or payload"></label>
        <label>Queue <input name="queue" value="${search.queue()}" placeholder="Any"></label>
        <label>Tenant <input name="tenant" value="${search.tenant()}" placeholder="Any"></label>
        <label>State <select name="state">
            <option value="">Any</option>
            @for(var state : StoredMessage.State.values())
                <option selected="${state == search.state()}">${state.toString()}</option>
            @endfor
        </select></label>
        <label>Staged since <input type="datetime-local" step="1" name="since" value="${Formats.time(search.since())}"></label>
        <div><button>Search</button></div>
    </form>
    @if(!ofKey.isEmpty())
        <details class="card" open="${ofKey.size() <= 10}">
            <summary>${ofKey.size() >= Messages.OF_KEY ? "The newest " + ofKey.size() : Formats.count(ofKey.size(), "message")} with exactly this key</summary>
            <table>
                <tbody>
                @for(var message : ofKey)
                    <tr>
                        <th scope="row">@template.id(request = request, id = message.id())</th>
                        <td data-label="Queue" class="name">${message.queue()}</td>
                        <%-- Not coloured, because a delivered message's job has not been checked here. --%>
                        <td data-label="State">${message.held() ? "held" : message.status().toString()}</td>
                        <td data-label="Staged" class="time">${Formats.time(message.stagedAt())}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        </details>
    @endif
    <section class="card">
        <h2>Newest first</h2>
        <table>
            <thead><tr><th>Message</th><th>Queue</th><th>State</th><th>Payload</th><th>Staged</th></tr></thead>
            <tbody id="matches" data-page="${Messages.PAGE}">
            @for(var match : page.matches())
                !{var message = match.message();}
                <tr>
                    <th scope="row">@template.id(request = request, id = message.id())<small>${message.key()}</small></th>
                    <td data-label="Queue" class="name">${message.queue()}@if(message.topic() != null)<small>Topic ${message.topic()}</small>@endif@if(message.tenant() != null)<small>Tenant ${message.tenant()}</small>@endif</td>
                    <td data-label="State">@template.state(message = message, job = match.job())</td>
                    <td class="wide"><code class="snippet">${match.preview()}</code><small class="snippet">${message.error()}</small></td>
                    <td data-label="Staged" class="time">${Formats.time(message.stagedAt())}</td>
                </tr>
            @endfor
            </tbody>
        </table>
    </section>
    <p id="extent" class="bar" role="status">
        @if(page.next() == null)
            <span class="muted">That is all: everything that is retained${search.since() == null ? "" : " since " + Formats.time(search.since())} has been searched. Delivered messages go once their retention ends.</span>
        @else
            <span class="muted">Searched back to ${Formats.time(page.reached())}.</span>
            <a class="button" rel="next" href="${request.link(Messages.path(search), "after", page.next())}">Search older</a>
        @endif
    </p>
`)
