package dev.afterword.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.afterword.Outcome;
import dev.afterword.support.Failures;
import dev.afterword.support.ServerUrl;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.eclipse.jetty.client.HttpResponseException;
import org.eclipse.jetty.http.HttpException;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;

/** Turns what a receiver did into an outcome, in words that hold none of the webhook's secrets. */
final class Replies {
    private static final Set<Integer> OVERLOADED = Set.of(429, 502, 503, 504);
    private static final int GONE = 410;
    private static final int SNIPPET_CHARACTERS = 500;

    /** Shorter texts are not hidden, as they would also match ordinary words in an error. */
    private static final int SHORTEST_SECRET = 8;

    private final Set<Integer> delivered;
    private final String receiver;
    private final List<String> secrets;

    Replies(Settings settings, Network network) {
        this(
                settings.delivered,
                settings.url + (network.proxy() == null ? "" : " through " + network.proxy()),
                secretsOf(settings));
    }

    private Replies(Set<Integer> delivered, String receiver, Stream<String> secrets) {
        this.delivered = delivered;
        this.receiver = receiver;
        this.secrets = secrets.filter(text -> text.length() >= SHORTEST_SECRET)
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /** Also hides the headers that were made for this attempt. */
    Replies to(WebhookRequest request) {
        return request.headers.isEmpty()
                ? this
                : new Replies(delivered, receiver, Stream.concat(secrets.stream(), words(request.headers)));
    }

    Outcome answered(int status, HttpFields headers, ByteArrayOutputStream body) {
        if (status / 100 == 2 || delivered.contains(status)) {
            return Outcome.delivered();
        }
        String snippet = snippet(body.toString(UTF_8));
        String error = "HTTP " + status + (status / 100 == 3 ? " (redirects are not followed)" : "")
                + (snippet.isEmpty() ? "" : ": " + snippet);
        if (status == HttpStatus.PROXY_AUTHENTICATION_REQUIRED_407) {
            // The receiver has not seen the message, and every other message would be refused too.
            return Outcome.unreachable(
                    "Cannot reach " + receiver + ": the proxy wants another user or password. " + error);
        }
        if (status == GONE) {
            return new Outcome.Gone(error, status);
        }
        Duration after = RetryAfter.parse(headers.get(HttpHeader.RETRY_AFTER), Instant.now());
        return new Outcome.Retry(error, status, after, OVERLOADED.contains(status));
    }

    Outcome unanswered(Throwable failure) {
        return Outcome.retry("No reply from " + receiver + ": " + cause(failure));
    }

    String cannotReach(Throwable failure) {
        return "Cannot reach " + receiver + ": " + cause(failure);
    }

    // Jetty's own messages for these failures quote the whole request, with its secrets.
    private String cause(Throwable failure) {
        if (failure instanceof HttpResponseException bad) {
            return bad.getCause() instanceof HttpException
                    ? "the answer is not HTTP"
                    : "the proxy answered " + bad.getResponse().getStatus();
        }
        Throwable root = Failures.root(failure);
        return root instanceof EOFException || root instanceof ClosedChannelException
                ? "the connection was closed"
                : snippet(Failures.describe(failure));
    }

    // Error pages often repeat the path or a header of the request.
    String snippet(String text) {
        String safe = text.strip();
        for (String secret : secrets) {
            safe = safe.replace(secret, "***");
        }
        return safe.codePointCount(0, safe.length()) <= SNIPPET_CHARACTERS
                ? safe
                : safe.substring(0, safe.offsetByCodePoints(0, SNIPPET_CHARACTERS)) + "…";
    }

    private static Stream<String> secretsOf(Settings settings) {
        Stream<String> inUrl = Stream.of(settings.url.path(), Objects.toString(settings.url.query(), ""))
                .flatMap(part -> Stream.of(part.split("[/&=]")))
                .flatMap(part -> Stream.of(part, ServerUrl.decode(part)));
        ServerUrl proxy = settings.proxy;
        Stream<String> ofProxy = proxy == null || proxy.user() == null
                ? Stream.empty()
                : Stream.of(proxy.password(), HeaderRules.basicToken(proxy.user(), proxy.password()));
        return Stream.of(inUrl, words(settings.headers), settings.credentials.stream(), ofProxy)
                .flatMap(Function.identity());
    }

    private static Stream<String> words(Map<String, String> headers) {
        return headers.values().stream().flatMap(value -> Stream.of(value.split(" ")));
    }
}
