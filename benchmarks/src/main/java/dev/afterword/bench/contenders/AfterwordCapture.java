package dev.afterword.bench.contenders;

import dev.afterword.Capture;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Run;
import java.util.function.UnaryOperator;

/** A relay that takes the table's inserts in from the WAL, stores them, and hands them to a handler. */
public final class AfterwordCapture extends EventTable {
    private final Afterword afterword;

    public AfterwordCapture(Run run, UnaryOperator<Capture> settings) {
        super(run);
        Capture capture = settings.apply(Capture.of(run.url(), NAME));
        afterword = new Afterword(run)
                .routing((relay, arrivals) ->
                        relay.capture(capture).route(Afterword.QUEUE, Afterword.recording(arrivals)));
    }

    /** A first row goes all the way, so that the slot exists before any backlog does. */
    @Override
    public void install() throws Exception {
        createTable();
        afterword.install();
        var first = new Arrivals();
        preload(0, 1);
        Session session = consume(first);
        first.await(1);
        session.stop();
    }

    @Override
    public Session consume(Arrivals arrivals) {
        return afterword.consume(arrivals);
    }
}
