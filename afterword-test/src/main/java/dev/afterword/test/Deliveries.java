package dev.afterword.test;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.RelayListener;
import dev.afterword.admin.Admin;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** Delivers with a new relay for each pass, as if the process had restarted in between. */
record Deliveries(Admin admin, Supplier<Relay.Builder> relays) {
    private static final int MOST_PASSES = 200;

    Relay.Drained due() {
        refuseLiveRelay();
        return pass();
    }

    Relay.Drained all() {
        refuseLiveRelay();
        var total = new Relay.Drained(0, 0, 0);
        for (int passes = 0; passes < MOST_PASSES; passes++) {
            Relay.Drained pass = pass();
            if (admin.hasten(null, true, false) + pass.delivered() + pass.retrying() + pass.dead() == 0) {
                return total;
            }
            total = sum(total, pass);
        }
        throw new AssertionError("Messages still wait after " + MOST_PASSES + " passes. If a handler stages its own"
                + " successor, or a route has more attempts than that, call deliverDue() or deliverNext() instead.");
    }

    static Relay.Drained sum(Relay.Drained one, Relay.Drained other) {
        return new Relay.Drained(
                one.delivered() + other.delivered(), one.retrying() + other.retrying(), one.dead() + other.dead());
    }

    Relay.Drained next() {
        admin.hasten(null, true, false);
        return due();
    }

    private Relay.Drained pass() {
        var outage = new AtomicReference<String>();
        Relay.Drained drained = relays.get()
                .withoutSchedules()
                .listener(new RelayListener() {
                    @Override
                    public void attempted(Message<?> message, Outcome outcome, Duration took) {
                        if (outcome instanceof Outcome.Unreachable unreachable) {
                            outage.set("The destination of " + message.queue() + " cannot be reached: "
                                    + unreachable.error());
                        }
                    }
                })
                .drain();
        // An outage spends no attempt, so no number of passes would end it.
        if (outage.get() != null) {
            throw new AssertionError(outage.get());
        }
        return drained;
    }

    private void refuseLiveRelay() {
        if (!admin.status().relays().isEmpty()) {
            throw new IllegalStateException("A relay is running on this database and would race with the kit."
                    + " Close it; in Spring Boot, set afterword.relay.enabled=false for the test.");
        }
    }
}
