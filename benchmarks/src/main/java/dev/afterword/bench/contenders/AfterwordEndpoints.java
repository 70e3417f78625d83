package dev.afterword.bench.contenders;

import dev.afterword.Draft;
import dev.afterword.Topic;
import dev.afterword.bench.harness.Payloads;
import dev.afterword.bench.harness.Run;
import dev.afterword.webhook.Endpoint;
import dev.afterword.webhook.Endpoints;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import java.util.List;

/**
 * Publishes to customers' endpoints, one for each tenant. The numbered messages go to nine tenths of them in turn. The
 * last tenth gets its share of messages too, which nobody waits for, so that these endpoints can be made to fail.
 */
public final class AfterwordEndpoints extends Afterword {
    private static final Topic<byte[]> TOPIC = Topic.raw("order.paid");
    private static final int ENDPOINTS = 10_000;

    private final Endpoints endpoints;
    private final int healthy;
    private final int others;
    private final boolean failing;

    /** Bound and not listening, so its port refuses connections. */
    private final Socket refusing = new Socket();

    public AfterwordEndpoints(Run run) {
        this(run, run.count(ENDPOINTS), false);
    }

    private AfterwordEndpoints(Run run, int count, boolean failing) {
        super(run);
        others = count / 10;
        healthy = count - others;
        this.failing = failing;
        endpoints = Endpoints.builder(outbox(), Base64.getEncoder().encodeToString(new byte[32]))
                .allow("127.0.0.1/32")
                .build();
        drafting(number -> to(number % healthy, number));
    }

    /** Of the last tenth, a third each hang, refuse and answer 500. */
    public static AfterwordEndpoints withFailures(Run run) {
        return new AfterwordEndpoints(run, run.count(ENDPOINTS), true);
    }

    public static AfterwordEndpoints single(Run run) {
        return new AfterwordEndpoints(run, 1, false);
    }

    private static Draft to(int tenant, int number) {
        return TOPIC.message(Payloads.bytes(number)).withTenant("t" + tenant);
    }

    @Override
    public void install() {
        super.install();
        WebhookReceiver receiver;
        try {
            receiver = new WebhookReceiver();
            refusing.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        } catch (Exception e) {
            throw new IllegalStateException("The receiver did not start", e);
        }
        List<String> ofOthers = failing
                ? List.of(
                        receiver.uri() + "hang", receiver.uri() + "fail", "http://127.0.0.1:" + refusing.getLocalPort())
                : List.of(receiver.uri() + "ignore");
        for (int tenant = 0; tenant < healthy + others; tenant++) {
            String url = tenant < healthy ? receiver.uri().toString() : ofOthers.get(tenant % ofOthers.size());
            Endpoint endpoint = Endpoint.of("t" + tenant, "t" + tenant, url, "order.*");
            outbox().inTransaction(tx -> endpoints.add(tx, endpoint));
        }
        routing((relay, arrivals) -> {
            receiver.expect(arrivals);
            endpoints.servedBy(relay).shutdownGrace(Duration.ofSeconds(1));
        });
    }

    @Override
    public void stage(Connection tx, int number) throws SQLException {
        super.stage(tx, number);
        if (others > 0 && number % 9 == 0) {
            outbox().publish(tx, to(healthy + number / 9 % others, number));
        }
    }
}
