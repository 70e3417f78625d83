package dev.afterword.cli;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.Relay;
import dev.afterword.RelayListener;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/** {@code relay --once}: delivers what is due and ends, for a scheduler such as cron. */
final class SingleRun implements RelayListener {
    private final Map<String, String> unreachable = new ConcurrentSkipListMap<>();

    private SingleRun() {}

    /** Returns the exit code, which is a failure if a message became a dead letter or a destination is down. */
    static int run(Relay.Builder relay, Terminal terminal) {
        var run = new SingleRun();
        Signals.onStop(Thread.currentThread()::interrupt);
        Relay.Drained counts = relay.listener(run).drain();
        // A stop has had its effect by now, and must not cut short the closing of the connections.
        var unused = Thread.interrupted();
        terminal.line(
                counts.delivered() + " delivered, " + counts.retrying() + " to be retried, " + counts.dead() + " dead");
        run.unreachable.forEach((queue, error) -> terminal.note("The messages of " + queue + " wait. " + error));
        return counts.dead() == 0 && run.unreachable.isEmpty() ? Main.FINE : Main.FAILED;
    }

    @Override
    public void attempted(Message<?> message, Outcome outcome, Duration took) {
        if (outcome instanceof Outcome.Unreachable outage) {
            unreachable.put(message.queue(), outage.error());
        } else {
            unreachable.remove(message.queue());
        }
    }
}
