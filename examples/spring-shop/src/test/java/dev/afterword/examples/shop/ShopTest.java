package dev.afterword.examples.shop;

import static dev.afterword.examples.shop.Orders.TICKETS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.afterword.OutboxQueue;
import dev.afterword.Topic;
import dev.afterword.admin.StoredMessage;
import dev.afterword.spring.OutboxRelay;
import dev.afterword.test.OutboxKit;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest(
        webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
        properties = {"afterword.relay.enabled=false", "server.address=127.0.0.1"})
@Import(ShopTest.Mailbox.class)
class ShopTest {
    private static final StandIns OUTSIDE = new StandIns();
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @RegisterExtension
    static final OutboxKit KIT = OutboxKit.embedded();

    @Value("${local.server.port}")
    int port;

    @Autowired
    Mailbox mail;

    @Primary
    static class Mailbox extends Mailer {
        final List<String> sent = new CopyOnWriteArrayList<>();
        volatile boolean down;

        @Override
        void send(String subject) {
            if (down) {
                throw new IllegalStateException("The mail service is down");
            }
            sent.add(subject);
        }
    }

    @DynamicPropertySource
    static void settings(DynamicPropertyRegistry settings) {
        settings.add("spring.datasource.url", KIT::url);
        OUTSIDE.settings().forEach((name, value) -> settings.add(name, () -> value));
    }

    @BeforeEach
    void reset(@Autowired OutboxRelay relay) {
        KIT.relay(relay::builder).sql("truncate orders, ledger, bestsellers, partners");
        mail.sent.clear();
        mail.down = false;
        OUTSIDE.printed.clear();
    }

    @AfterAll
    static void stopStandIns() {
        OUTSIDE.close();
    }

    private static String order(long id, int minute, String title) {
        return """
                { "id": %d, "name": "#%1$d", "updated_at": "2026-05-01T10:%02d:00-04:00", "currency": "EUR",
                  "line_items": [{"title": "%s", "quantity": 2, "price": "3.50"}] }
                """.formatted(id, minute, title);
    }

    private int post(String body, String signedBody, String secret) throws Exception {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(secret.getBytes(UTF_8), "HmacSHA256"));
        var request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/webhooks/orders"))
                .header("Content-Type", "application/json")
                .header(
                        "x-shopify-hmac-sha256",
                        Base64.getEncoder().encodeToString(mac.doFinal(signedBody.getBytes(UTF_8))))
                .POST(HttpRequest.BodyPublishers.ofString(body));
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    private void webhook(String body) throws Exception {
        assertThat(post(body, body, StandIns.SECRET)).isEqualTo(200);
    }

    private void orderTea() throws Exception {
        webhook(order(1, 0, "Tea"));
    }

    private void printedOnce() {
        assertThat(OUTSIDE.printed).containsExactly("Order #1\n2 x Tea");
    }

    @Test
    void aCrashAfterTheCommitPrintsOnce() throws Exception {
        KIT.crashAfterCommit(this::orderTea, this::printedOnce);
    }

    @Test
    void aSecondDeliveryPrintsOnce() throws Exception {
        KIT.deliverTwice(this::orderTea, this::printedOnce);
    }

    @Test
    void aReplayAfterThePrinterWasDownPrintsOnce() throws Exception {
        KIT.failThenReplay(this::orderTea, OUTSIDE.printerIsDown::set, this::printedOnce);
    }

    @Test
    void differentWebhooksForOneOrderPrintItsNewestVersionOnce() throws Exception {
        webhook(order(1, 1, "Coffee"));
        webhook(order(1, 2, "Tea"));
        webhook(order(1, 0, "Water"));

        KIT.assertStaged(TICKETS, new Orders.PrintTicket(1));
        KIT.deliverAll();
        printedOnce();
    }

    @Test
    void aChangeAfterTheDedupeKeyIsPrunedDoesNotPrintAgain() throws Exception {
        KIT.sql("insert into orders values (1, '2026-01-01', now() - interval '8 days', '{}')");

        orderTea();

        KIT.assertNothingStaged();
    }

    private void orderTea(long id, int minute, String status) throws Exception {
        webhook(order(id, minute, "Tea")
                .replace(
                        "\"currency\"",
                        "\"financial_status\": \"%s\", \"total_price\": \"7.00\", \"currency\"".formatted(status)));
    }

    @Test
    void eachListenerGetsAPaymentOnceAndOneThatFailsHoldsUpNoOther() throws Exception {
        mail.down = true;
        orderTea(1, 0, "paid");
        orderTea(1, 1, "paid");

        KIT.assertPublished(Topic.of("order.paid", OrderPaid.class), new OrderPaid(1, 700));
        KIT.deliverDue();
        assertThat(KIT.sql("select amount_cents from ledger")).containsExactly("700");
        assertThat(KIT.sql("select title || sold from bestsellers")).containsExactly("Tea2");
        assertThat(mail.sent).isEmpty();

        mail.down = false;
        assertThat(KIT.deliverAll().delivered()).isEqualTo(1);
        assertThat(mail.sent).containsExactly("Receipt for order 1");
    }

    @Test
    void aPartnerWhoRegistersAnEndpointHearsOfPayments(@Autowired Partners partners) throws Exception {
        partners.register("warehouse", OUTSIDE.settings().get("shop.printnode.url") + "/partner");

        orderTea(1, 0, "paid");
        KIT.deliverAll();

        assertThat(OUTSIDE.toldPartner).containsExactly("{\"orderId\":1,\"amountCents\":700}");
    }

    @Test
    void aPaymentThatIsDeliveredTwiceIsBookedOnce() throws Exception {
        KIT.deliverTwice(
                () -> orderTea(1, 0, "paid"),
                () -> assertThat(KIT.sql("select amount_cents from ledger")).containsExactly("700"));
    }

    @Test
    void remindsOnlyTheCustomerWhoHasNotPaidAfterThreeDaysAndReportsEachNight() throws Exception {
        KIT.startSchedulesAt(Instant.parse("2099-06-01T12:00:00Z"));
        orderTea(1, 0, "pending");
        orderTea(2, 0, "pending");
        KIT.advance(Duration.ofDays(1));
        orderTea(2, 1, "paid");

        KIT.advance(Duration.ofDays(2));

        assertThat(mail.sent)
                .containsExactly(
                        "Takings so far: 0 cents",
                        "Receipt for order 2",
                        "Takings so far: 700 cents",
                        "Takings so far: 700 cents",
                        "Please pay order 1");
        assertThat(KIT.staged(OutboxQueue.raw("reminders")))
                .filteredOn(reminder -> reminder.status() == StoredMessage.State.COMPLETED)
                .hasSize(1);
    }

    @Test
    void refusesWhatShopifyDidNotSignAndWhatIsNoOrder() throws Exception {
        String body = order(1, 0, "Tea");

        assertThat(post(body, body, "another secret")).isEqualTo(401);
        assertThat(post(body.strip(), body, StandIns.SECRET)).isEqualTo(401);
        assertThat(post("{}", "{}", StandIns.SECRET)).isEqualTo(400);
        KIT.assertNothingStaged();
    }

    @Test
    void printsAnyTitle() throws Exception {
        webhook(order(1, 0, "Crème brûlée 🍮 with a very long name indeed"));

        KIT.deliverAll();

        assertThat(OUTSIDE.printed).containsExactly("Order #1\n2 x Crème brûlée ? with a very\nlong name indeed");
    }

    @Test
    void theSweepPrintsOrdersWhoseWebhookNeverCameWithinTheRateLimit(@Autowired Sweep sweep) throws Exception {
        LongStream.rangeClosed(1, 25).forEach(id -> OUTSIDE.shopifyOrders.put(id, order(id, 0, "Tea")));
        orderTea();

        sweep.run();
        sweep.run();
        Instant start = Instant.now();
        KIT.deliverAll();

        assertThat(OUTSIDE.printed).hasSize(25).doesNotHaveDuplicates();
        assertThat(Duration.between(start, Instant.now())).isGreaterThan(Duration.ofMillis(1400));
    }
}
