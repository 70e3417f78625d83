@import dev.afterword.admin.Admin
@import java.util.List
@param Request request
@param List<Admin.Action> actions
@param boolean more
@template.layout(request = request, title = "Activity", tab = "activity", refreshSeconds = 3, content = @`
    <div class="bar"><h1>Activity</h1></div>
    <section id="actions" class="card" data-region data-steady>
        @if(actions.isEmpty())
            <p class="empty">Nobody has replayed, discarded, paused or resumed anything yet.</p>
        @else
            <table>
                <thead><tr><th>Time</th><th>Who</th><th>Did</th><th class="n">Messages</th><th>To</th><th>State</th></tr></thead>
                <tbody>
                @for(var action : actions)
                    <tr>
                        <th scope="row" class="time">${Formats.time(action.at())}</th>
                        <td data-label="Who" class="name">${action.operator()}</td>
                        <td data-label="Did">${action.action()}</td>
                        <td data-label="Messages" class="n"><div id="done-${action.id()}" data-figure>${action.messages() == 0 ? "–" : Formats.number(action.messages())}</div></td>
                        <td class="wide">${action.target()}</td>
                        <td>
                            <form id="state-${action.id()}" class="bar" method="post" action="${request.link("/activity")}" data-figure>
                                <span class="pill ${switch (action.state()) { case FINISHED -> ""; case RUNNING, STOPPED -> "warn"; default -> "bad"; }}">${action.state().toString()}</span>
                                @if(action.state() == Admin.Action.State.RUNNING)
                                    <input type="hidden" name="csrf" value="${request.csrf()}">
                                    <button id="stop-${action.id()}" name="stop" value="${action.id()}">Stop</button>
                                @endif
                            </form>
                        </td>
                    </tr>
                @endfor
                </tbody>
            </table>
        @endif
    </section>
    <nav id="more" class="bar" aria-label="More activity" data-region data-steady>
        @if(request.field("before") != null)<a class="button" href="${request.link("/activity")}">Newest</a>@endif
        @if(more)<a class="button" rel="next" href="${request.link("/activity", "before", actions.get(actions.size() - 1).id())}">Older</a>@endif
    </nav>
`)
