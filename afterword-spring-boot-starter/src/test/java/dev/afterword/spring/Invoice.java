package dev.afterword.spring;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

@Entity
@Table(name = "orders")
class Invoice {
    @Id
    long id;

    Invoice() {}

    Invoice(long id) {
        this.id = id;
    }
}
