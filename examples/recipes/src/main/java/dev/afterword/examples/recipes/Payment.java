package dev.afterword.examples.recipes;

import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
class Payment {
    @Id
    @Column(name = "order_id")
    long orderId;

    Payment() {}

    Payment(long orderId) {
        this.orderId = orderId;
    }
}
