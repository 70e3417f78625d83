@import dev.afterword.admin.Admin
@import java.util.List
@param Request request
@param List<Admin.Action> actions
@template.layout(request = request, title = "Activity", tab = "activity", content = @`
    <div class="bar"><h1>Activity</h1></div>
    <section class="card">
        @if(actions.isEmpty())
            <p class="empty">Nobody has replayed, discarded, paused or resumed anything yet.</p>
        @else
            <table>
                <thead><tr><th>Time</th><th>Who</th><th>Did</th><th class="n">Messages</th><th>To</th></tr></thead>
                <tbody>
                @for(var action : actions)
                    <tr>
                        <th scope="row" class="time">${Formats.time(action.at())}</th>
                        <td data-label="Who">${action.operator()}</td>
                        <td data-label="Did">${action.action()}</td>
                        <td data-label="Messages" class="n">${action.messages() == 0 ? "–" : Formats.number(action.messages())}</td>
                        <td class="wide">${action.target()}</td>
                    </tr>
                @endfor
                </tbody>
            </table>
        @endif
    </section>
`)
