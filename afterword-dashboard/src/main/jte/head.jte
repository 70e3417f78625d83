@param Request request
@param String title
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${title} · Afterword</title>
<link rel="icon" href="${request.link("/assets/icon.svg")}">
<link rel="stylesheet" href="${request.link("/assets/dashboard.css")}">
