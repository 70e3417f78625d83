package dev.afterword.dashboard.internal;

import dev.afterword.admin.Admin;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import io.javalin.http.HttpStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One request of an operator who is signed in. */
record Request(Context context, Admin admin, String csrf) {
    private static final TemplateEngine TEMPLATES = TemplateEngine.createPrecompiled(
            null, ContentType.Html, Request.class.getClassLoader(), Request.class.getPackageName());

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

    /** The address of this page, for it to load itself again. */
    String here() {
        return context.path() + (context.queryString() == null ? "" : "?" + context.queryString());
    }

    void redirect(String path) {
        context.redirect(path, HttpStatus.SEE_OTHER);
    }

    void render(String page, Map<String, Object> values) {
        var all = new HashMap<>(values);
        all.put("request", this);
        render(context, page, all);
    }

    void fail(int status, String title, RuntimeException cause) {
        context.status(status);
        render("error", Map.of("title", title, "text", String.valueOf(cause.getMessage()), "outage", status == 503));
    }

    static void render(Context context, String page, Map<String, Object> values) {
        var html = new StringOutput();
        TEMPLATES.render(page + ".jte", values, html);
        context.contentType("text/html; charset=utf-8").result(html.toString());
    }
}
