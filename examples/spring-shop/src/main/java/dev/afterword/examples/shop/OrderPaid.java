package dev.afterword.examples.shop;

import dev.afterword.spring.OutboxEvent;

/** Says that a customer has paid. Whoever publishes it knows none of its listeners. */
@OutboxEvent(value = "order.paid", key = "orderId")
record OrderPaid(long orderId, long amountCents) {}
