package dev.afterword.dashboard.internal;

import static java.util.Objects.requireNonNull;

import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.NotFoundResponse;
import java.util.Map;

/** Serves the few files that the pages load. They are listed by name, so nothing else on the class path is served. */
final class Assets implements Handler {
    private static final String WEBJARS = "/META-INF/resources/webjars/";
    private static final Map<String, String> FILES = Map.of(
            "refresh.js",
            "refresh.js",
            "uplot.js",
            WEBJARS + "uplot/1.6.30/dist/uPlot.iife.min.js",
            "uplot.css",
            WEBJARS + "uplot/1.6.30/dist/uPlot.min.css",
            "dashboard.js",
            "dashboard.js",
            "dashboard.css",
            "dashboard.css",
            "icon.svg",
            "icon.svg");
    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    @Override
    public void handle(Context context) {
        String name = context.pathParam("name");
        String file = FILES.get(name);
        if (file == null) {
            throw new NotFoundResponse();
        }
        context.header("Cache-Control", "max-age=300")
                .contentType(TYPES.get(name.substring(name.indexOf('.') + 1)) + "; charset=utf-8")
                .result(requireNonNull(Assets.class.getResourceAsStream(file), file));
    }
}
