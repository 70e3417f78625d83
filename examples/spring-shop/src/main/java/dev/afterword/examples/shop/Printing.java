package dev.afterword.examples.shop;

import dev.afterword.Job;
import dev.afterword.Message;
import dev.afterword.Route;
import dev.afterword.webhook.Webhook;
import dev.afterword.webhook.WebhookRequest;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import tools.jackson.databind.json.JsonMapper;

/** Sends each ticket to PrintNode. The route's rate and retries are in application.yml. */
@Configuration(proxyBeanMethods = false)
class Printing {
    /** Jackson writes the bytes as base64. */
    @SuppressWarnings("ArrayRecordComponent") // it is only written
    private record PrintJob(long printerId, String title, String contentType, byte[] content, String source) {}

    @Bean
    Route tickets(ShopSettings settings, Orders orders, JsonMapper json) {
        ShopSettings.PrintNode printNode = settings.printnode();
        Webhook printJobs = Webhook.to(printNode.url() + "/printjobs")
                .basicAuth(printNode.key().value(), "")
                // The message id is the key, and PrintNode answers 409 to a key that it has seen.
                .idempotencyHeader("X-Idempotency-Key")
                .deliveredOn(409)
                .builtBy(Orders.PrintTicket.class, message -> {
                    Order order = Job.orGone(orders.find(message.payload().orderId()), "The order is gone");
                    var job =
                            new PrintJob(printNode.printer(), order.name(), "pdf_base64", Ticket.render(order), "shop");
                    return WebhookRequest.of(json.writeValueAsBytes(job), Message.JSON);
                });
        return Route.to(Orders.TICKETS, printJobs);
    }
}
