@import dev.afterword.admin.StoredMessage
@import java.util.List
@param Request request
@param String text
@param List<StoredMessage> found
@template.layout(request = request, title = "Search", content = @`
    <div class="bar"><h1>Messages for “${text}”</h1></div>
    <section class="card">
        @if(found.isEmpty())
            <p class="empty">No message has this id or key. Keys match exactly, and sent messages go once their retention ends.</p>
        @else
            <h2>${found.size() >= Messages.FOUND ? "The newest " + found.size() : "Newest first"}</h2>
            <table>
                <thead><tr><th>Message</th><th>Queue</th><th>Status</th><th class="n">Attempts</th><th>Last error</th><th>Staged</th></tr></thead>
                <tbody>
                @for(var message : found)
                    <tr>
                        <th scope="row">@template.id(request = request, id = message.id())</th>
                        <td data-label="Queue">${message.queue()}</td>
                        <td data-label="Status">@template.state(message = message, job = new StoredMessage.Job(null, null))</td>
                        <td data-label="Attempts" class="n">${message.attempts()}</td>
                        <td class="wide"><code class="snippet">${message.error()}</code></td>
                        <td data-label="Staged" class="time">${Formats.time(message.stagedAt())}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        @endif
    </section>
`)
