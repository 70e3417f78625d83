@import gg.jte.Content
@param Request request
@param String title
@param String tab = ""
@param int refreshSeconds = 0
@param Content content
<!doctype html>
<html lang="en">
<head>
    @template.head(request = request, title = title)
    <link rel="stylesheet" href="${request.link("/assets/uplot.css")}">
    <script src="${request.link("/assets/uplot.js")}" defer></script>
    <script src="${request.link("/assets/dashboard.js")}" defer></script>
    <script src="${request.link("/assets/refresh.js")}" defer></script>
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<header>
    <a class="brand" href="${request.link("/")}"><img src="${request.link("/assets/icon.svg")}" alt="" width="22" height="22">Afterword</a>
    <nav aria-label="Pages">
        <a href="${request.link("/")}" aria-current="${tab.equals("overview") ? "page" : null}">Overview</a>
        <a href="${request.link("/messages")}" aria-current="${tab.equals("messages") ? "page" : null}">Messages</a>
        <a href="${request.link("/dead")}" aria-current="${tab.equals("dead") ? "page" : null}">Dead letters</a>
        @if(request.hasEndpoints())<a href="${request.link("/endpoints")}" aria-current="${tab.equals("endpoints") ? "page" : null}">Endpoints</a>@endif
        <a href="${request.link("/activity")}" aria-current="${tab.equals("activity") ? "page" : null}">Activity</a>
    </nav>
    <form action="${request.link("/messages")}" role="search">
        <input type="search" name="q" placeholder="Find an id, key, tenant or any text" aria-label="Search messages" required>
    </form>
    <form action="${request.link("/sign-out")}" method="post">
        <input type="hidden" name="csrf" value="${request.csrf()}">
        <button class="quiet">Sign out</button>
    </form>
</header>
<main id="main" data-refresh="${refreshSeconds}">
    <p id="stale" class="notice bad" role="alert" hidden></p>
    @if(Confirmation.textFor(request) != null)
        <p id="did" class="notice good" role="status">${Confirmation.textFor(request)}</p>
    @endif
    <%-- A page with no CSRF token may be shown to someone who has not been admitted. --%>
    <div id="running" class="notices" data-region>@for(var task : request.tasks().running())@if(!request.csrf().isEmpty() && !task.path.equals(request.path()))<p class="notice warn">${task.change.verb} is running, with ${Formats.number(task.done)} done. <a href="${request.link(task.path)}">Watch or stop it</a></p>@endif@endfor</div>
    ${content}
</main>
<footer>Times are in UTC, by the database's clock.</footer>
</body>
</html>
