package dev.afterword.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.afterword.Topic;
import dev.afterword.webhook.Endpoint;
import dev.afterword.webhook.Endpoints;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class EndpointBeansTest {
    @RegisterExtension
    final Apps apps = new Apps();

    @Test
    void anEndpointIsAddedWithTheTransactionAndServedWithNoOtherRoute() throws IOException {
        var paths = new CopyOnWriteArrayList<String>();
        HttpServer receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        receiver.createContext("/", exchange -> {
            paths.add(exchange.getRequestURI().getPath());
            exchange.sendResponseHeaders(204, -1);
        });
        receiver.start();
        apps.database.closing(() -> receiver.stop(0));
        String url = "http://127.0.0.1:" + receiver.getAddress().getPort();
        var app = apps.start(
                "afterword.endpoints.key=" + Base64.getEncoder().encodeToString(new byte[32]),
                "afterword.endpoints.allow=127.0.0.1/32");
        TransactionalEndpoints acme = app.getBean(TransactionalEndpoints.class).ofTenant("acme");

        Apps.transaction(app).executeWithoutResult(status -> {
            acme.add(Endpoint.of("undone", "acme", url + "/undone", "*"));
            status.setRollbackOnly();
        });
        Apps.transaction(app).executeWithoutResult(status -> {
            acme.add(Endpoint.of("kept", "acme", url + "/kept", "*"));
            app.getBean(TransactionalOutbox.class)
                    .publish(Topic.of("order.paid", Integer.class).message(1).withTenant("acme"));
        });

        await().untilAsserted(() -> assertThat(paths).containsExactly("/kept"));
        assertThat(app.getBean(Endpoints.class).find("undone")).isEmpty();
    }
}
