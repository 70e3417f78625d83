package dev.afterword.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.afterword.webhook.Endpoints;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class EndpointPagesTest extends WithBrowser {
    @Test
    void anOperatorAddsTestsChangesAndRemovesAnEndpoint() throws Exception {
        HttpServer customer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        customer.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, Shop.HOSTILE.length());
            exchange.getResponseBody().write(Shop.HOSTILE.getBytes(UTF_8));
            exchange.close();
        });
        customer.start();
        shop.db.closing(() -> customer.stop(0));
        Endpoints endpoints = Endpoints.builder(shop.outbox, Base64.getEncoder().encodeToString(new byte[32]))
                .allow("127.0.0.1/32")
                .build();
        dashboard = shop.start(Dashboard.builder(shop.admin).endpoints(shop.outbox, endpoints));
        signIn();
        browser.find("nav a[href$=endpoints]").click();

        browser.sees("Add an endpoint");
        browser.find("#new-name").sendKeys("erp");
        browser.find("#new-tenant").sendKeys("acme");
        browser.find("#new-url")
                .sendKeys("http://127.0.0.1:" + customer.getAddress().getPort() + "/hidden");
        browser.find("#new-topics").sendKeys("order.*");
        browser.click("Add");
        browser.sees("The signing secret is whsec_");

        shop.db.execute("select afterword.publish('order.paid', '1', tenant => 'acme')");
        endpoints.servedBy(shop.outbox.relay()).drain();
        browser.click("Send a sample");
        browser.sees("The sample got HTTP 200. " + Shop.HOSTILE, "order.paid");
        assertThat(browser.driver.getPageSource()).doesNotContain("whsec_", "/hidden");
        browser.shoot("endpoint");
        browser.click("Send again");
        browser.sees("will be sent again");
        browser.click("Disable");
        browser.sees("The endpoint is disabled");
        browser.click("Enable");
        browser.sees("The endpoint is enabled");
        browser.find("#topics").sendKeys(", user.*");
        browser.click("Update");
        browser.sees("is updated");
        assertThat(endpoints.find("erp").orElseThrow().endpoint().topics()).containsExactly("order.*", "user.*");

        browser.find("#sure").click();
        browser.click("Remove");
        browser.sees("Add an endpoint");
        assertThat(endpoints.find("erp")).isEmpty();
        assertThat(shop.count("pending")).isZero();
    }
}
