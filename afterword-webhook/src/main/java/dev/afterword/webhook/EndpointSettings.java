package dev.afterword.webhook;

import dev.afterword.Message;
import dev.afterword.Outbox;
import dev.afterword.RouteOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Set;
import java.util.function.UnaryOperator;

/** What the operator has decided for all endpoints. See {@link EndpointsBuilder}. */
record EndpointSettings(
        EndpointSql sql,
        EndpointKeys keys,
        AddressPolicy policy,
        UnaryOperator<Webhook> connection,
        Set<String> forwardedHeaders,
        RouteOptions options,
        int mostPerTenant,
        Duration disableAfter,
        Duration logRetention) {
    Outbox outbox() {
        return sql.outbox();
    }

    /** The ordinary webhook destination, as this endpoint needs it now. */
    Webhook webhook(EndpointSecrets secrets, boolean signTwice) {
        Webhook webhook = connection.apply(Webhook.to(secrets.url())).restrictedBy(policy);
        for (var header : secrets.headers().entrySet()) {
            webhook = webhook.header(header.getKey(), header.getValue());
        }
        return signTwice
                ? webhook.signedWith(secrets.secret(), secrets.previous())
                : webhook.signedWith(secrets.secret());
    }

    /** The message without the headers that nobody asked to forward. */
    Message<byte[]> forwarded(Message<byte[]> message) {
        if (message.headers().isEmpty()) {
            return message;
        }
        var headers = new HashMap<>(message.headers());
        headers.keySet().removeIf(name -> !forwardedHeaders.contains(name.toLowerCase(Locale.ROOT)));
        return new Message<>(
                message.id(),
                message.queue(),
                message.key(),
                message.priority(),
                message.payload(),
                message.contentType(),
                headers,
                message.stagedAt(),
                message.attempt(),
                message.replayed(),
                message.topic(),
                message.tenant());
    }
}
