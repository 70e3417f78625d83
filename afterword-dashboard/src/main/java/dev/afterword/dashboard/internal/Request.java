package dev.afterword.dashboard.internal;

import dev.afterword.admin.Admin;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One request for a page: reads its fields, and answers it. Paths here leave the base path out, which {@link #link} and
 * {@link #redirect} add.
 *
 * @param admin acts under the operator's name, once {@link Access} has admitted the request
 */
record Request(Context context, String basePath, String path, Admin admin, Tasks tasks, String csrf) {
    private static final TemplateEngine TEMPLATES = TemplateEngine.createPrecompiled(
            null, ContentType.Html, Request.class.getClassLoader(), Request.class.getPackageName());

    Request by(String operator, String csrfToken) {
        return new Request(context, basePath, path, admin.as(operator), tasks, csrfToken);
    }

    /** The given path if it is one of this site, and else the fallback. Browsers read //host as another site. */
    static String ownPath(@Nullable String path, String fallback) {
        return path != null && path.matches("/([a-z?][!-~]*)?") ? path : fallback;
    }

    boolean hasEndpoints() {
        return context.attribute(Site.HAS_ENDPOINTS) != null;
    }

    boolean reads() {
        return context.method().equals(HandlerType.GET);
    }

    /** A field of the form or query; null if it is empty. */
    @Nullable
    String field(String name) {
        return fields(name).stream().findFirst().orElse(null);
    }

    List<String> fields(String name) {
        return (reads() ? context.queryParams(name) : context.formParams(name))
                .stream().filter(value -> !value.isEmpty()).toList();
    }

    /** A field that someone types, without the space around it; null if nothing is left. */
    @Nullable
    String typed(String name) {
        String text = field(name);
        return text == null || text.isBlank() ? null : text.strip();
    }

    long number(String name, long absent, long most) {
        String text = typed(name);
        if (text != null && (!text.matches("\\d{1,18}") || Long.parseLong(text) > most)) {
            throw new IllegalArgumentException("'" + name + "' must be a whole number, up to " + most + ".");
        }
        return text == null ? absent : Long.parseLong(text);
    }

    @Nullable
    Instant time(String name) {
        String text = typed(name);
        if (text == null) {
            return null;
        }
        try {
            return text.endsWith("Z")
                    ? Instant.parse(text)
                    : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("'" + name + "' must be a time in UTC, such as 2027-01-31T14:00.", e);
        }
    }

    /** This page's path and query. */
    String here() {
        return path + (context.queryString() == null ? "" : "?" + context.queryString());
    }

    /** The page to return to when the work is done or given up. */
    String back(String fallback) {
        return ownPath(field("back"), fallback);
    }

    /** The address of a page, with these names and values added to its query. Null values are left out. */
    String link(String page, @Nullable Object... pairs) {
        return basePath + Formats.withQuery(page, pairs);
    }

    void redirect(String page, @Nullable Object... pairs) {
        context.redirect(link(page, pairs), HttpStatus.SEE_OTHER);
    }

    void render(String template, Map<String, Object> values) {
        var all = new HashMap<>(values);
        all.put("request", this);
        var html = new StringOutput();
        TEMPLATES.render(template + ".jte", all, html);
        context.contentType("text/html; charset=utf-8").result(html.toString());
    }

    void fail(int status, String title, RuntimeException cause) {
        context.status(status);
        render("error", Map.of("title", title, "text", String.valueOf(cause.getMessage()), "outage", status == 503));
    }
}
