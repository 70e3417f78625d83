package dev.afterword.rabbitmq;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Delivery;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;

/** Keeps the deliveries that the broker has not confirmed yet, by their publish sequence numbers. Thread-safe. */
final class Unconfirmed {
    private final ConcurrentNavigableMap<Long, Delivery> waiting = new ConcurrentSkipListMap<>();

    void add(long firstNumber, List<Delivery> batch) {
        for (int i = 0; i < batch.size(); i++) {
            Long number = firstNumber + i;
            waiting.put(number, batch.get(i));
            batch.get(i).onAbandoned(() -> waiting.remove(number));
        }
    }

    /** Ends the delivery of this number, and with {@code earlierToo} all before it. */
    void settle(long number, boolean earlierToo, Outcome outcome) {
        if (earlierToo) {
            waiting.headMap(number, true).keySet().forEach(each -> end(each, outcome));
        } else {
            end(number, outcome);
        }
    }

    /** Ends every delivery of this message, since a return does not say which of them it is for. */
    void settle(UUID id, Outcome outcome) {
        waiting.forEach((number, delivery) -> {
            if (delivery.message().id().equals(id)) {
                end(number, outcome);
            }
        });
    }

    void settleAll(Function<Message<byte[]>, Outcome> outcomes) {
        waiting.forEach((number, delivery) -> end(number, outcomes.apply(delivery.message())));
    }

    private void end(Long number, Outcome outcome) {
        Delivery delivery = waiting.remove(number);
        if (delivery != null) {
            delivery.complete(outcome);
        }
    }
}
