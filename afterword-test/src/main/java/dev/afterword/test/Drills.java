package dev.afterword.test;

import dev.afterword.Relay;
import dev.afterword.admin.Replay;
import dev.afterword.admin.Selection;
import dev.afterword.admin.StoredMessage;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the user's code through three common failures, to show that its effect still happens once. */
record Drills(Deliveries deliveries, KitSchema schema) {
    void crashAfterCommit(Step action, Step check) throws Exception {
        stage(action);
        Exception refusal = null;
        try {
            action.run();
        } catch (Exception e) {
            // Refusing the repeat is one way to be idempotent.
            refusal = e;
        }
        deliverAll();
        try {
            verify(check, "a crash before the reply made the caller repeat its request");
        } catch (AssertionError e) {
            Stream.ofNullable(refusal).forEach(e::addSuppressed);
            throw e;
        }
    }

    void deliverTwice(Step action, Step check) throws Exception {
        Set<UUID> earlier = stage(action);
        deliverAll();
        replay(Selection.sentMessages(), StoredMessage.State.COMPLETED, earlier);
        deliverAll();
        verify(check, "each message was delivered twice");
    }

    void failThenReplay(Step action, Consumer<Boolean> failing, Step check) throws Exception {
        Set<UUID> earlier = stage(action);
        failing.accept(true);
        try {
            if (deliveries.all().dead() == 0) {
                throw new AssertionError("No message became a dead letter while the receiver failed. Does the queue"
                        + " have a route, and does its handler throw, rather than swallow the failure?");
            }
        } finally {
            failing.accept(false);
        }
        replay(Selection.deadLetters(), StoredMessage.State.FAILED, earlier);
        deliverAll();
        verify(check, "every attempt failed and the dead letters were replayed");
    }

    /** Runs the action, and returns the ids of the messages that were there before it. */
    private Set<UUID> stage(Step action) throws Exception {
        Set<UUID> earlier = messages().map(Staged::id).collect(Collectors.toSet());
        action.run();
        if (messages().allMatch(message -> earlier.contains(message.id()))) {
            throw new AssertionError("The action committed no message, so a crash after it would lose its effect");
        }
        return earlier;
    }

    private void deliverAll() {
        Relay.Drained drained = deliveries.all();
        if (drained.dead() > 0) {
            throw new AssertionError(messages()
                    .filter(message -> message.status() == StoredMessage.State.FAILED)
                    .map(message -> message.queue() + ": " + message.error())
                    .distinct()
                    .collect(Collectors.joining("\n", "Messages became dead letters:\n", "")));
        }
        if (drained.delivered() == 0) {
            throw new AssertionError("Nothing was delivered. Give the kit the queue's route, with route() or relay().");
        }
    }

    private void replay(Selection selection, StoredMessage.State status, Set<UUID> earlier) {
        List<UUID> ids = messages()
                .filter(message -> message.status() == status && !earlier.contains(message.id()))
                .map(Staged::id)
                .toList();
        if (ids.isEmpty()) {
            throw new AssertionError("No message of the action is " + status + ". Does its queue have a route?");
        }
        deliveries.admin().replay(selection.withIds(ids), Replay.DEFAULT);
    }

    private Stream<Staged<byte[]>> messages() {
        return schema.messages("", bytes -> bytes).stream();
    }

    private static void verify(Step check, String what) throws Exception {
        try {
            check.run();
        } catch (AssertionError e) {
            throw new AssertionError("After " + what + ": " + e.getMessage(), e);
        }
    }
}
