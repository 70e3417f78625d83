@param Request request
@param String title
@param String text
@param boolean outage
@template.layout(request = request, title = title, refreshSeconds = outage && request.reads() ? 3 : 0, content = @`
    <section id="error" class="card stack narrow" data-region>
        <h1>${title}</h1>
        <p id="problem" class="notice ${outage ? "bad" : "warn"}">${text}</p>
        @if(outage)
            <p>If the database is down, staged messages are safe in it, and relays carry on by themselves once it is back.
                <code>afterword doctor</code> checks the connection, the schema and the rights.</p>
        @endif
        <p>
            @if(outage && request.reads())
                This page keeps trying, and comes back by itself.
            @else
                <a class="button" href="${request.link("/")}">Go to the overview</a>
            @endif
        </p>
    </section>
`)
