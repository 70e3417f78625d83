package dev.afterword.config.relay;

import dev.afterword.Outbox;
import dev.afterword.Relay;
import dev.afterword.admin.Status;
import dev.afterword.config.ConfigPath;
import dev.afterword.config.Secret;
import dev.afterword.webhook.Endpoints;
import dev.afterword.webhook.EndpointsBuilder;

/** Makes {@link Endpoints} of the {@code endpoints} settings. It is a class apart, as only this needs afterword-webhook. */
public final class ConfiguredEndpoints {
    private static final ConfigPath PATH = ConfigPath.ROOT.at("endpoints");

    private ConfiguredEndpoints() {}

    /** The endpoints have the retries, concurrency and timeout of {@code defaults}. */
    public static Endpoints of(RelayConfig config, Outbox outbox) {
        EndpointsConfig settings = ConfigPath.ROOT.required("endpoints", config.endpoints(), given -> given);
        if (config.table() != null) {
            throw PATH.problem("endpoints subscribe to topics, which a table of your own does not have");
        }
        return PATH.startWith(PATH.required(
                        "key",
                        settings.key(),
                        keys -> Endpoints.builder(
                                outbox, keys.stream().map(Secret::reveal).toArray(String[]::new))))
                .set("allow", settings.allow(), (builder, ranges) -> builder.allow(ranges.toArray(String[]::new)))
                .set(
                        "forward-headers",
                        settings.forwardHeaders(),
                        (builder, names) -> builder.forwardHeaders(names.toArray(String[]::new)))
                .set("proxy", settings.proxy(), (builder, url) -> builder.proxy(url.httpUrl()))
                .set("max-per-tenant", settings.maxPerTenant(), EndpointsBuilder::maxPerTenant)
                .set("disable-after", settings.disableAfter(), EndpointsBuilder::disableAfter)
                .set("log-retention", settings.logRetention(), EndpointsBuilder::logRetention)
                .result()
                .options(config.options(Status.ENDPOINTS))
                .build();
    }

    static Relay.Builder servedBy(Relay.Builder relay, RelayConfig config, Outbox outbox) {
        return of(config, outbox).servedBy(relay);
    }
}
