@import dev.afterword.webhook.Endpoint
@import java.util.List
@param Request request
@param List<Endpoint.State> states
@param boolean more

@template.layout(request = request, title = "Endpoints", tab = "endpoints", content = @`
    <h1>Endpoints</h1>
    <form class="filters" action="${request.link("/endpoints")}">
        <label>Tenant <input name="tenant" value="${request.typed("tenant")}"></label>
        <button>Filter</button>
    </form>
    <section class="card">
        <table>
            <thead><tr><th>Name</th><th>Tenant</th><th>To</th><th>Topics</th><th>State</th></tr></thead>
            <tbody>
            @for(var state : states)
                !{var one = state.endpoint();}
                <tr>
                    <th scope="row" class="name"><a href="${request.link("/endpoint", "name", one.name())}">${one.name()}</a></th>
                    <td data-label="Tenant" class="name">${one.tenant()}</td>
                    <td data-label="To" class="name">${one.origin()}</td>
                    <td data-label="Topics" class="name">${String.join(", ", one.topics())}</td>
                    <td data-label="State">@template.endpointState(state = state)</td>
                </tr>
            @endfor
            </tbody>
        </table>
        @if(more)<p><a href="${request.link("/endpoints", "tenant", request.typed("tenant"), "after", states.get(states.size() - 1).endpoint().name())}">More</a></p>@endif
    </section>
    <h2>Add an endpoint</h2>
    <form class="filters" method="post" action="${request.link("/endpoints")}">
        <input type="hidden" name="csrf" value="${request.csrf()}">
        <label>Name <input id="new-name" name="name" required></label>
        <label>Tenant <input id="new-tenant" name="tenant" required></label>
        <label>URL <input id="new-url" name="url" autocomplete="off" required></label>
        <label>Topics <input id="new-topics" name="topics" placeholder="order.*" required></label>
        <button id="add">Add</button>
    </form>
`)
