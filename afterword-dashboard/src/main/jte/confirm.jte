@import dev.afterword.admin.Admin
@import dev.afterword.admin.Selection
@import java.util.List
@import java.util.Objects
@import java.util.UUID
@param Request request
@param Changes.Change change
@param List<Selection> selections
@param Admin.Result count
@template.layout(request = request, title = change.verb, content = @`
    !{var selection = selections.get(0);}
    !{boolean ofJobs = selection.kind() == Selection.Kind.FAILED_JOBS;}
    !{boolean erases = change == Changes.Change.ERASE;}
    !{String table = request.admin().table().orElse(null);}
    <form class="card stack narrow" method="post" action="${request.link("/apply")}">
        <h1>${change.verb} ${Formats.count(ofJobs ? count.jobs() : count.messages(), erases ? "message" : selection.kind().noun())}@if(!ofJobs && count.jobs() > 0) and ${Formats.count(count.jobs(), "failed job")}@endif?</h1>
        @for(var part : selections)
            <p class="muted">Selected: ${erases ? part.ids().toString() : part.toString()}</p>
        @endfor
        @if(!count.skipped().isEmpty())
            <p class="notice warn">Left alone: ${Formats.count(count.skipped().size(), "message")} (${count.skipped().values().iterator().next()}).</p>
        @elseif(count.messages() + count.jobs() == 0)
            <p class="notice warn">Nothing matches this selection any more.</p>
        @endif
        <p>
            @if(change == Changes.Change.COPY)
                Copies are staged with new ids, so a receiver acts on them even if it has had the originals.
                @if(selection.sent())
                    If an original's job has failed behind the destination, that job is deleted.
                @else
                    The originals are ${table == null ? "discarded" : "deleted from " + table}.
                @endif
            @elseif(change == Changes.Change.REPLAY)
                They are sent again with fresh attempts and the same ids, so a receiver can tell a repeat.
            @elseif(erases)
                It is removed from every queue, with its payload, headers, keys and errors. This cannot be undone, and does not reach the WAL, backups, archives or destinations.
            @elseif(ofJobs)
                The jobs are deleted with their data, and will never run. This cannot be undone.
            @elseif(table != null)
                This deletes their rows from your table ${table}, and they will never be sent. It cannot be undone.
            @else
                They will never be sent, and any keys that they block go on. This cannot be undone.
            @endif
        </p>
        <input type="hidden" name="csrf" value="${request.csrf()}">
        <input type="hidden" name="task" value="${UUID.randomUUID().toString()}">
        <input type="hidden" name="change" value="${change}">
        <input type="hidden" name="kind" value="${selection.kind()}">
        <input type="hidden" name="back" value="${request.back("/dead")}">
        @if(request.field("all") != null)
            <input type="hidden" name="all" value="1">
            <input type="hidden" name="queue" value="${selection.queue()}">
            <input type="hidden" name="tenant" value="${selection.tenant()}">
            <input type="hidden" name="cause" value="${selection.cause()}">
            <input type="hidden" name="since" value="${Objects.toString(selection.since(), "")}">
            <input type="hidden" name="until" value="${selection.until().toString()}">
        @endif
        @for(var row : request.fields("row"))
            <input type="hidden" name="row" value="${row}">
        @endfor
        @if(change.sends() && count.messages() + count.jobs() > 1)
            <label>At most this many a second <input type="number" name="rate" min="1" max="1000000" placeholder="No limit"></label>
        @endif
        @if(count.olderThanInboxMemory() > 0)
            <label class="notice warn tick"><input type="checkbox" name="beyond-inbox-memory" required>
                Include the ${Formats.number(count.olderThanInboxMemory())} older than the inbox's memory. A receiver may act on them a second time.</label>
        @endif
        <p>
            <button class="${change.sends() ? "primary" : "danger"}" disabled="${count.messages() + count.jobs() == 0}">${change.verb}${change == Changes.Change.CANCEL ? " them" : ""}</button>
            <a class="button" href="${request.link(request.back("/dead"))}">${change == Changes.Change.CANCEL ? "Keep them" : "Cancel"}</a>
        </p>
    </form>
`)
