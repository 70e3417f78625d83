package dev.afterword.observe;

import static java.util.Objects.requireNonNull;

import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.Outcome;
import dev.afterword.Propagator;
import dev.afterword.Relay;
import dev.afterword.RelayListener;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanBuilder;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.propagation.TextMapGetter;
import io.opentelemetry.context.propagation.TextMapPropagator;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Carries the W3C trace context from staging to delivery. Give it to {@link Outbox.Builder#propagator} and
 * to {@link Relay.Builder#listener}. It needs {@code opentelemetry-api}, which this module does not bring.
 */
public final class Tracing implements Propagator, RelayListener {
    private static final TextMapPropagator W3C = W3CTraceContextPropagator.getInstance();
    private static final TextMapGetter<Message<?>> HEADERS = new TextMapGetter<>() {
        @Override
        @SuppressWarnings("deprecation") // older versions of the API still demand it
        public Iterable<String> keys(Message<?> message) {
            return message.headers().keySet();
        }

        @Override
        public @Nullable String get(@Nullable Message<?> message, String name) {
            return message == null ? null : message.headers().get(name);
        }
    };

    private final Tracer tracer;

    private Tracing(Tracer tracer) {
        this.tracer = tracer;
    }

    public static Tracing of(OpenTelemetry telemetry) {
        return new Tracing(
                requireNonNull(telemetry, "The OpenTelemetry instance is null").getTracer("dev.afterword"));
    }

    /** The {@code traceparent} and {@code tracestate} of this thread's span; none if it has none. Never baggage. */
    public Map<String, String> headers() {
        var headers = new HashMap<String, String>();
        W3C.inject(Context.current(), headers, (carrier, name, value) -> headers.put(name, value));
        return headers;
    }

    @Override
    public void capture(Carrier carrier) {
        headers().forEach(carrier::header);
    }

    /** Enters the trace that staged the message, unless the thread is in it already, as in its handler's own span. */
    @Override
    @SuppressWarnings("MustBeClosedChecker") // the caller closes the result
    public Propagator.Scope restore(Message<?> message) {
        Context staged = stagedIn(message);
        if (staged == null || traceOf(staged).equals(traceOf(Context.current()))) {
            return () -> {};
        }
        return staged.makeCurrent()::close;
    }

    private static String traceOf(Context context) {
        return Span.fromContext(context).getSpanContext().getTraceId();
    }

    /**
     * Makes the staged context current. An instrumented client, as under the OpenTelemetry agent, replaces the
     * message's {@code traceparent} with one that it derives from the current context.
     */
    @Override
    @SuppressWarnings("MustBeClosedChecker") // the relay closes the result
    public AutoCloseable aroundSend(Message<?> message) {
        Context staged = stagedIn(message);
        return staged == null ? () -> {} : staged.makeCurrent();
    }

    /** Runs the handler in a span of the trace that staged its message. */
    @Override
    @SuppressWarnings("MustBeClosedChecker") // the relay closes the result
    public AutoCloseable aroundHandler(Message<?> message) {
        Context staged = stagedIn(message);
        if (staged == null) {
            return () -> {};
        }
        Span span =
                span("process", message, staged).setSpanKind(SpanKind.CONSUMER).startSpan();
        var scope = staged.with(span).makeCurrent();
        return () -> {
            scope.close();
            span.end();
        };
    }

    /** Records the attempt once it has ended, so that one which never ends leaves nothing behind. */
    @Override
    public void attempted(Message<?> message, Outcome outcome, Duration took) {
        Context staged = stagedIn(message);
        if (staged == null) {
            return;
        }
        Instant now = Instant.now();
        Outcomes kind = Outcomes.of(outcome);
        Span span = span("deliver", message, staged)
                .setAttribute("afterword.outcome", kind.word())
                .setStartTimestamp(now.minus(took))
                .startSpan();
        if (kind != Outcomes.DELIVERED) {
            span.setStatus(StatusCode.ERROR, kind.word());
        }
        span.end(now);
    }

    private static @Nullable Context stagedIn(Message<?> message) {
        Context staged = W3C.extract(Context.root(), message, HEADERS);
        return Span.fromContextOrNull(staged) == null ? null : staged;
    }

    private SpanBuilder span(String operation, Message<?> message, Context parent) {
        return tracer.spanBuilder(operation + " " + message.queue())
                .setParent(parent)
                .setAttribute("messaging.system", "afterword")
                .setAttribute("messaging.operation.name", operation)
                .setAttribute("messaging.destination.name", message.queue())
                .setAttribute("messaging.message.id", message.id().toString())
                .setAttribute("afterword.attempt", message.attempt());
    }
}
