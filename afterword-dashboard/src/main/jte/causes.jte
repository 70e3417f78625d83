@import dev.afterword.admin.Selection
@import dev.afterword.admin.StoredMessage
@import java.util.List
@param Request request
@param Selection selection
@param List<StoredMessage.Cause> causes
!{boolean ofJobs = selection.kind() == Selection.Kind.FAILED_JOBS;}
<form class="card filters" action="${request.link(request.path())}">
    <label>Queue <input name="queue" value="${selection.queue()}" placeholder="Any"></label>
    @if(!ofJobs)<label>Tenant <input name="tenant" value="${selection.tenant()}" placeholder="Any"></label>@endif
    <label>Cause <input name="cause" value="${selection.cause()}" placeholder="${ofJobs ? "Any" : "Any, or such as 500"}"></label>
    <label>${ofJobs ? "Failed" : "Died"} since <input type="datetime-local" step="1" name="since" value="${Formats.time(selection.since())}"></label>
    <label>Until <input type="datetime-local" step="1" name="until" value="${Formats.time(selection.until())}"></label>
    <div><button>Filter</button> @if(!selection.equals(Selection.all(selection.kind())))<a class="button quiet" href="${request.link(request.path())}">Clear</a>@endif</div>
</form>
@if(!causes.isEmpty())
    <section id="causes" class="card">
        <h2>By cause</h2>
        <table>
            <thead><tr><th>Cause</th><th>Queue</th><th class="n">Count</th><th>Latest error</th><th>Latest</th></tr></thead>
            <tbody>
            @for(var cause : causes)
                <tr>
                    <%-- An empty field filters nothing, so its link would select other groups too. --%>
                    <th scope="row" class="name">@if(cause.cause().isEmpty() || cause.queue().isEmpty())${cause.cause().isEmpty() ? "(no text)" : cause.cause()}@else<a href="${request.link(Selections.path(request.path(), selection.inQueue(cause.queue()).withCause(cause.cause())))}">${cause.cause()}</a>@endif</th>
                    <td data-label="Queue" class="name">${cause.queue()}</td>
                    <td data-label="Count" class="n strong">${Formats.number(cause.count())}</td>
                    <td class="wide"><code class="snippet">${cause.example()}</code></td>
                    <td data-label="Latest" class="time">${Formats.time(cause.last())}</td>
                </tr>
            @endfor
            </tbody>
        </table>
    </section>
@endif
