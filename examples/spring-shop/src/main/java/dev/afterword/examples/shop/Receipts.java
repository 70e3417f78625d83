package dev.afterword.examples.shop;

import dev.afterword.spring.OutboxHandler;
import org.springframework.stereotype.Component;

/** Mails a receipt for each payment. While the mail service is down, the other listeners go on. */
@Component
class Receipts {
    private final Mailer mailer;

    Receipts(Mailer mailer) {
        this.mailer = mailer;
    }

    @OutboxHandler("receipts")
    void sendReceipt(OrderPaid paid) {
        mailer.send("Receipt for order " + paid.orderId());
    }
}
