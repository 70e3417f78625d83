package dev.afterword.compatibility;

import dev.afterword.OutboxQueue;
import dev.afterword.compatibility.CoreApplication.Order;
import dev.afterword.spring.OutboxHandler;
import dev.afterword.spring.TransactionalOutbox;
import java.util.List;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.transaction.support.TransactionTemplate;

/** A Spring Boot application that stages one message for a handler and one for each destination, and stays up. */
@EnableAutoConfiguration
public class BootApplication {
    static final List<String> QUEUES = List.of("handled", "to-webhook", "to-bullmq", "to-kafka", "to-rabbitmq");

    public static void main(String[] arguments) throws InterruptedException {
        var application = SpringApplication.run(BootApplication.class, arguments);
        var outbox = application.getBean(TransactionalOutbox.class);
        application
                .getBean(TransactionTemplate.class)
                .executeWithoutResult(tx -> QUEUES.forEach(queue -> outbox.stage(
                        OutboxQueue.of(queue, Order.class).message(Order.SAMPLE).withHeader("shop", "one"))));
        System.out.println("All staged");
        Thread.currentThread().join();
    }

    @OutboxHandler("handled")
    void handle(Order order) {
        System.out.println(order);
    }
}
