package dev.afterword.spring;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.PostUpdate;
import jakarta.persistence.Table;
import jakarta.persistence.Transient;
import org.springframework.data.domain.AbstractAggregateRoot;

@Entity
@Table(name = "orders")
class Invoice extends AbstractAggregateRoot<Invoice> {
    @Id
    long id;

    String status;

    @Transient
    Runnable afterUpdate = () -> {};

    Invoice() {}

    Invoice(long id) {
        this.id = id;
    }

    @PostUpdate
    void updated() {
        afterUpdate.run();
    }

    Invoice raising(Object event) {
        return andEvent(event);
    }
}
