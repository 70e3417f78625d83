@param Request request
@param String title
@param String text
@param boolean outage
@template.layout(request = request, title = title, content = @`
    <section class="card stack narrow">
        <h1>${title}</h1>
        <p id="problem" class="notice ${outage ? "bad" : "warn"}">${text}</p>
        @if(outage)
            <p>If the database is down, staged messages are safe in it, and relays carry on by themselves once it is back.
                <code>afterword doctor</code> checks the connection, the schema and the rights.</p>
        @endif
        <p>
            @if(outage && request.reads())
                <a class="button" href="${request.here()}">Try again</a>
            @else
                <a class="button" href="/">Go to the overview</a>
            @endif
        </p>
    </section>
`)
