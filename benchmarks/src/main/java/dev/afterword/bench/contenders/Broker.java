package dev.afterword.bench.contenders;

import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.RelayListener;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Run;
import dev.afterword.destination.Destination;
import java.time.Duration;

/** A broker of a trial's own. A message counts when it is acknowledged, and is read back after the timing. */
public interface Broker {
    Destination destination();

    /** The client that the destination uses, with the same acknowledgements. */
    BareClient.Sending client() throws Exception;

    /** Reads every stored message. */
    void readBack(Arrivals stored, int total) throws Exception;

    void stop() throws Exception;

    default Afterword afterword(Run run) {
        return new Afterword(run)
                .routing((relay, acknowledged) -> relay.route(Afterword.QUEUE, destination())
                        .listener(new RelayListener() {
                            @Override
                            public void attempted(Message<?> message, Outcome outcome, Duration took) {
                                if (outcome.equals(Outcome.delivered())) {
                                    acknowledged.record((byte[]) message.payload());
                                }
                            }
                        }));
    }
}
