package dev.afterword.examples.shop;

import dev.afterword.spring.Once;
import dev.afterword.spring.OutboxHandler;
import dev.afterword.spring.OutboxSchedule;
import java.time.Instant;
import java.time.ZoneOffset;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;

/** Books each payment once, and mails the total each night. */
@Component
class Ledger {
    private final JdbcClient jdbc;
    private final Mailer mailer;

    Ledger(JdbcClient jdbc, Mailer mailer) {
        this.jdbc = jdbc;
        this.mailer = mailer;
    }

    @Once
    @OutboxHandler("ledger")
    void book(OrderPaid paid) {
        jdbc.sql("insert into ledger (order_id, amount_cents) values (?, ?)")
                .params(paid.orderId(), paid.amountCents())
                .update();
    }

    // It counts up to the tick and not up to now, so that a retry reports the same figure.
    @OutboxSchedule(name = "report", cron = "0 2 * * *", zone = "Europe/Berlin")
    void report(Instant tick) {
        long cents = jdbc.sql("select coalesce(sum(amount_cents), 0) from ledger where booked_at < ?")
                .param(tick.atOffset(ZoneOffset.UTC))
                .query(Long.class)
                .single();
        mailer.send("Takings so far: " + cents + " cents");
    }
}
