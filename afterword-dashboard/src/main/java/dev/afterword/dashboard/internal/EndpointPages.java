package dev.afterword.dashboard.internal;

import dev.afterword.AfterwordException;
import dev.afterword.Outbox;
import dev.afterword.webhook.Endpoint;
import dev.afterword.webhook.Endpoints;
import io.javalin.http.NotFoundResponse;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;

/** Lists, adds and changes customers' webhook endpoints, and shows their delivery logs. Only this needs afterword-webhook. */
public record EndpointPages(Outbox outbox, Endpoints endpoints) {
    private static final int PAGE = 100;
    private static final Duration OVERLAP = Duration.ofDays(1);

    void list(Request request) {
        String tenant = request.typed("tenant");
        List<Endpoint.State> page =
                (tenant == null ? endpoints : endpoints.ofTenant(tenant)).list(text(request, "after"), PAGE + 1);
        request.render("endpoints", Map.of("states", page.stream().limit(PAGE).toList(), "more", page.size() > PAGE));
    }

    void add(Request request) {
        var endpoint = new Endpoint(
                text(request, "name"), text(request, "tenant"), text(request, "url"), topics(request), Map.of(), null);
        show(request, endpoint.name(), secretNotice(outbox.fromTransaction(tx -> endpoints.add(tx, endpoint))));
    }

    void show(Request request) {
        show(request, text(request, "name"), "");
    }

    // The answer is the page itself and not a redirect, because a secret or a reply must not go into an address.
    void change(Request request) {
        String name = text(request, "name");
        switch (text(request, "action")) {
            case "test" -> show(request, name, test(name));
            case "resend" ->
                show(
                        request,
                        name,
                        endpoints.sendAgain(name, UUID.fromString(text(request, "message")))
                                ? "The message will be sent again."
                                : "Nothing was done: the message still waits, or has been pruned.");
            case "remove" -> {
                outbox.inTransaction(tx -> endpoints.remove(tx, name));
                endpoints.withdrawBacklogs();
                request.redirect("/endpoints");
            }
            default -> show(request, name, outbox.fromTransaction(tx -> change(tx, request, name)));
        }
    }

    private String change(Connection tx, Request request, String name) {
        return switch (text(request, "action")) {
            case "update" -> {
                String url = request.typed("url");
                endpoints.update(
                        tx,
                        name,
                        old -> old.withUrl(url == null ? old.url() : url).withTopics(topics(request)));
                yield "The endpoint is updated.";
            }
            case "rotate" -> secretNotice(endpoints.rotate(tx, name, OVERLAP)) + " The old one also signs for a day.";
            case "disable" ->
                endpoints.disable(tx, name, "An operator disabled it")
                        ? "The endpoint is disabled."
                        : "It was disabled already.";
            case "enable" -> {
                endpoints.enable(tx, name, request.time("since"));
                yield "The endpoint is enabled.";
            }
            default -> throw new IllegalArgumentException("There is no such action.");
        };
    }

    private String test(String name) {
        try {
            Endpoint.Attempt reply = endpoints.test(name);
            return (reply.status() == null
                            ? "The sample got no reply. "
                            : "The sample got HTTP " + reply.status() + ". ")
                    + reply.snippet();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AfterwordException("The dashboard is stopping", e);
        }
    }

    private void show(Request request, String name, String notice) {
        Endpoint.State state =
                endpoints.find(name).orElseThrow(() -> new NotFoundResponse("There is no such endpoint."));
        List<Endpoint.Attempt> log =
                endpoints.attempts(name, request.number("before", Long.MAX_VALUE, Long.MAX_VALUE), PAGE + 1);
        request.render(
                "endpoint",
                Map.of(
                        "state",
                        state,
                        "notice",
                        notice,
                        "attempts",
                        log.stream().limit(PAGE).toList(),
                        "more",
                        log.size() > PAGE));
    }

    private static String secretNotice(String secret) {
        return "The signing secret is " + secret + " and is shown only this once.";
    }

    private static List<String> topics(Request request) {
        return Pattern.compile("[,\\s]+")
                .splitAsStream(text(request, "topics"))
                .filter(topic -> !topic.isEmpty())
                .toList();
    }

    private static String text(Request request, String field) {
        return Objects.requireNonNullElse(request.typed(field), "");
    }
}
