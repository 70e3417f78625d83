@import gg.jte.Content
@param Request request
@param String title
@param String tab = ""
@param Content content
<!doctype html>
<html lang="en">
<head>
    @template.head(title = title)
    <meta name="htmx-config" content='{"allowEval":false,"includeIndicatorStyles":false,"historyEnabled":false,"responseHandling":[{"code":"200","swap":true},{"code":"...","swap":false,"error":true}]}'>
    <link rel="stylesheet" href="/assets/uplot.css">
    <script src="/assets/htmx.js" defer></script>
    <script src="/assets/uplot.js" defer></script>
    <script src="/assets/dashboard.js" defer></script>
</head>
<body>
<a class="skip" href="#main">Skip to the content</a>
<header>
    <a class="brand" href="/"><img src="/assets/icon.svg" alt="" width="22" height="22">Afterword</a>
    <nav aria-label="Pages">
        <a href="/" aria-current="${tab.equals("overview") ? "page" : null}">Overview</a>
        <a href="/dead" aria-current="${tab.equals("dead") ? "page" : null}">Dead letters</a>
        <a href="/activity" aria-current="${tab.equals("activity") ? "page" : null}">Activity</a>
    </nav>
    <form action="/messages" role="search">
        <input type="search" name="q" placeholder="Find a message by id or key" aria-label="Message id or key" required>
    </form>
    <form action="/sign-out" method="post">
        <input type="hidden" name="csrf" value="${request.csrf()}">
        <button class="quiet">Sign out</button>
    </form>
</header>
<main id="main">
    <p id="stale" class="notice bad" role="alert" hidden></p>
    ${content}
</main>
<footer>Times are in UTC, by the database's clock.</footer>
</body>
</html>
