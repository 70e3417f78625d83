package dev.afterword;

import static dev.afterword.Fixture.NUMBERS;

import dev.afterword.admin.Admin;
import dev.afterword.admin.Selection;
import dev.afterword.admin.Status;
import dev.afterword.destination.Destination;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** Brings messages into the states that operators deal with. */
record AdminFixture(Fixture f) {
    static final Selection DEAD = Selection.deadLetters();
    static final Selection SENT = Selection.sentMessages();

    Admin admin() {
        return f.outbox.admin();
    }

    Status.QueueStatus numbers() {
        return admin().status().queue(NUMBERS.name()).orElseThrow();
    }

    String why(UUID id) {
        return admin().show(id).orElseThrow().why();
    }

    /** Delivers what is due, and returns it in the order of arrival. */
    List<Message<Integer>> drain() {
        var received = new CopyOnWriteArrayList<Message<Integer>>();
        drain(RouteOptions.DEFAULT, received::add);
        return received;
    }

    void drain(RouteOptions options, Handler<Integer> handler) {
        f.outbox.relay().route(Route.to(NUMBERS, handler).with(options)).drain();
    }

    /** Delivers what is due, but for the numbers that this turns into dead letters. */
    void kill(RouteOptions options, Predicate<Integer> doomed) {
        drain(options, message -> {
            if (doomed.test(message.payload())) {
                throw new RejectedException((message.payload() % 2 == 0 ? "even: " : "odd: ") + message.payload());
            }
        });
    }

    List<UUID> dead(int count) {
        List<UUID> ids = f.stage(count, NUMBERS::message);
        kill(RouteOptions.DEFAULT, number -> true);
        return ids;
    }

    List<UUID> sent(int count) {
        List<UUID> ids = f.stage(count, NUMBERS::message);
        drain();
        return ids;
    }

    UUID keyed(String key, int number) {
        return f.stage(NUMBERS.message(number).withKey(key));
    }

    /** A destination that ends each attempt in this way. */
    Relay answering(Outcome outcome, RouteOptions options) {
        Destination destination = () -> batch -> batch.forEach(delivery -> delivery.complete(outcome));
        return f.start(f.outbox.relay().route(Route.to(NUMBERS, destination).with(options)));
    }
}
