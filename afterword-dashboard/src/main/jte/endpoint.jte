@import dev.afterword.support.Durations
@import dev.afterword.webhook.Endpoint
@import java.util.List
@param Request request
@param Endpoint.State state
@param String notice
@param List<Endpoint.Attempt> attempts
@param boolean more

!{var one = state.endpoint();}
!{var target = request.link("/endpoint");}
!{gg.jte.Content hidden = @`<input type="hidden" name="csrf" value="${request.csrf()}"><input type="hidden" name="name" value="${one.name()}">`;}
@template.layout(request = request, title = one.name(), tab = "endpoints", content = @`
    @if(!notice.isEmpty())<p id="notice" class="notice" role="status">${notice}</p>@endif
    <h1>${one.name()}</h1>
    <p>@template.endpointState(state = state) · tenant ${one.tenant()} · ${one.origin()} · <a href="${request.link("/messages", "queue", one.queue())}">its messages</a></p>
    <form class="filters" method="post" action="${target}">
        ${hidden}
        <label>New URL <input name="url" autocomplete="off" placeholder="Unchanged"></label>
        <label>Topics <input id="topics" name="topics" value="${String.join(", ", one.topics())}" required></label>
        <button id="update" name="action" value="update">Update</button>
    </form>
    <form class="filters" method="post" action="${target}">
        ${hidden}
        @if(state.disabledBecause() != null)
            <label>Send what it missed since <input type="datetime-local" name="since"></label>
            <button id="enable" name="action" value="enable">Enable</button>
        @else
            <button id="disable" name="action" value="disable">Disable</button>
        @endif
        <button id="test" name="action" value="test">Send a sample</button>
        <button id="rotate" name="action" value="rotate">Rotate the secret</button>
    </form>
    <form class="filters" method="post" action="${target}">
        ${hidden}
        <label><span><input id="sure" type="checkbox" required> Delete it with its log and its waiting messages</span></label>
        <button id="remove" name="action" value="remove">Remove</button>
    </form>
    <section class="card">
        <h2>Delivery log</h2>
        <table>
            <thead><tr><th>At</th><th>Topic</th><th>Attempt</th><th>Reply</th><th>Took</th><th></th></tr></thead>
            <tbody>
            @for(var attempt : attempts)
                <tr>
                    <th scope="row" class="time"><a href="${request.link("/messages/" + attempt.messageId())}">${Formats.time(attempt.at())}</a></th>
                    <td data-label="Topic" class="name">${attempt.topic()}</td>
                    <td data-label="Attempt">${attempt.number()}</td>
                    <td data-label="Reply" class="name"><span class="pill ${attempt.delivered() ? "good" : "bad"}">${attempt.status() == null ? "none" : attempt.status().toString()}</span> ${attempt.snippet()}</td>
                    <td data-label="Took">${Durations.format(attempt.duration())}</td>
                    <td>
                        <form method="post" action="${target}">
                            ${hidden}
                            <input type="hidden" name="message" value="${attempt.messageId().toString()}">
                            <button name="action" value="resend">Send again</button>
                        </form>
                    </td>
                </tr>
            @endfor
            </tbody>
        </table>
        @if(more)<p><a href="${request.link("/endpoint", "name", one.name(), "before", attempts.get(attempts.size() - 1).id())}">Older</a></p>@endif
    </section>
`)
