@import dev.afterword.admin.Admin
@import dev.afterword.admin.Selection
@param Request request
@param DeadLetters.Deed deed
@param Selection selection
@param Admin.Result count
@template.layout(request = request, title = deed.verb, tab = "dead", content = @`
    <form class="card stack narrow" method="post" action="/apply">
        <h1>${deed.verb} ${Formats.count(count.messages(), selection.sent() ? "sent message" : "dead letter")}@if(count.jobs() > 0) and ${Formats.count(count.jobs(), "failed job")}@endif?</h1>
        <p class="muted">Selected: ${selection.toString()}</p>
        @if(!count.skipped().isEmpty())
            <p class="notice warn">Left alone: ${Formats.count(count.skipped().size(), "message")} (${count.skipped().values().iterator().next()}).</p>
        @endif
        <p>
            @if(deed == DeadLetters.Deed.DISCARD)
                They will never be sent, and any keys that they block go on. This cannot be undone.
            @elseif(deed == DeadLetters.Deed.COPY)
                Copies are staged with new ids, so a receiver acts on them even if it has had the originals.
                @if(!selection.sent()) The originals are discarded.@endif
            @else
                They are sent again with fresh attempts and the same ids, so a receiver can tell a repeat.
            @endif
        </p>
        <input type="hidden" name="csrf" value="${request.csrf()}">
        <input type="hidden" name="deed" value="${deed}">
        @if(selection.sent())<input type="hidden" name="sent" value="1">@endif
        @if(selection.ids().isEmpty())
            <input type="hidden" name="all" value="1">
            <input type="hidden" name="queue" value="${selection.queue()}">
            <input type="hidden" name="cause" value="${selection.cause()}">
            <input type="hidden" name="since" value="${java.util.Objects.toString(selection.since(), "")}">
            <input type="hidden" name="until" value="${selection.until().toString()}">
        @endif
        @for(var id : selection.ids())
            <input type="hidden" name="id" value="${id.toString()}">
        @endfor
        @if(deed != DeadLetters.Deed.DISCARD && count.messages() + count.jobs() > 1)
            <label>At most this many a second <input type="number" name="rate" min="1" max="1000000" placeholder="No limit"></label>
        @endif
        @if(count.olderThanInboxMemory() > 0)
            <label class="notice warn tick"><input type="checkbox" name="beyond-inbox-memory" required>
                Include the ${Formats.number(count.olderThanInboxMemory())} older than the inbox's memory. A receiver may act on them a second time.</label>
        @endif
        <p>
            <button class="${deed == DeadLetters.Deed.DISCARD ? "danger" : "primary"}" disabled="${count.messages() + count.jobs() == 0}">${deed.verb}</button>
            <a class="button" href="/dead">Cancel</a>
        </p>
    </form>
`)
