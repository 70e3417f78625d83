@param Request request
@param String next
@param boolean wrong
<!doctype html>
<html lang="en">
<head>
    @template.head(request = request, title = "Sign in")
</head>
<body>
<main class="gate">
    <form class="card stack" action="${request.link("/sign-in")}" method="post">
        <h1 class="brand"><img src="${request.link("/assets/icon.svg")}" alt="" width="26" height="26">Afterword</h1>
        @if(wrong)
            <p class="notice bad" role="alert">That is not the token.</p>
        @endif
        <input type="hidden" name="next" value="${next}">
        <label>Token <input type="password" name="token" required autofocus autocomplete="current-password"></label>
        <label>Your name, for the audit log <input name="name" required maxlength="60" autocomplete="username"></label>
        <button class="primary">Sign in</button>
        <p class="muted">The token is the <code>http.token</code> setting. If none is set, one is printed at the start.</p>
    </form>
</main>
</body>
</html>
