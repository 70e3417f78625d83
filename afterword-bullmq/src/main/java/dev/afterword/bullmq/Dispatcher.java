package dev.afterword.bullmq;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.Sender;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns messages into jobs, with one script call for a batch. */
final class Dispatcher implements Sender {
    private static final Logger LOG = LoggerFactory.getLogger(BullMq.class);
    private static final int BATCH = 500;
    /** Enough calls at once that Redis has the next batch before it ends one. */
    private static final int THREADS = 3;
    /** The timeouts that one send may run into: a sentinel, the server, the handshake and the script. */
    private static final int STEPS = 6;

    private final Redis redis;
    private final Names names;
    private final JobSettings settings;
    private final Capacity capacity;
    private final String usualOptions;

    private Dispatcher(Server server, Names names, JobSettings settings) {
        redis = new Redis(server, "afterword");
        this.names = names;
        this.settings = settings;
        capacity = new Capacity(
                (THREADS + 1) * BATCH, BATCH, THREADS, server.timeout().multipliedBy(STEPS));
        usualOptions = options(0, Map.of());
    }

    static Dispatcher open(Server server, Names names, JobSettings settings) {
        var dispatcher = new Dispatcher(server, names, settings);
        try {
            // The route's queues are not known yet; each send checks its own.
            dispatcher.probe("{any}");
        } catch (AfterwordException e) {
            if (Redis.isRefusal(e)) {
                dispatcher.close();
                throw e;
            }
            LOG.warn("{}", e.getMessage());
        }
        return dispatcher;
    }

    @Override
    public void send(List<Delivery> batch) {
        String queue = batch.get(0).message().queue();
        QueueKeys keys;
        try {
            keys = names.keys(queue);
        } catch (IllegalArgumentException e) {
            batch.forEach(delivery -> delivery.complete(Outcome.rejected(String.valueOf(e.getMessage()))));
            return;
        }
        try {
            List<Delivery> valid = batch.stream().filter(Dispatcher::admit).toList();
            for (int from = 0; from < valid.size(); from += Script.MOST_JOBS) {
                add(keys, names.jobName(queue), valid.subList(from, Math.min(from + Script.MOST_JOBS, valid.size())));
            }
        } catch (AfterwordException e) {
            // Nothing that Redis can answer is one message's fault: it is down, full, read-only or set up wrongly.
            batch.forEach(delivery -> delivery.complete(Outcome.unreachable(String.valueOf(e.getMessage()))));
        }
    }

    // A Node worker can neither run nor fail a job whose data is not JSON. Staging has checked what says that it is.
    private static boolean admit(Delivery delivery) {
        Message<byte[]> message = delivery.message();
        if (message.contentType().equals(Message.JSON) || JobOptions.isJson(message.payload())) {
            return true;
        }
        delivery.complete(Outcome.rejected("A BullMQ job's data must be JSON, but this is " + message.contentType()));
        return false;
    }

    private void add(QueueKeys keys, String jobName, List<Delivery> batch) {
        List<Message<byte[]>> replays =
                batch.stream().map(Delivery::message).filter(Message::replayed).toList();
        var arguments = new Arguments().add(jobName).add(usualOptions).add(replays.size());
        replays.forEach(message -> arguments.add(message.id().toString()));
        for (Delivery delivery : batch) {
            Message<byte[]> message = delivery.message();
            boolean usual = message.priority() == 0 && message.headers().isEmpty();
            arguments
                    .add(message.id().toString())
                    .add(message.payload())
                    .add(usual ? "" : options(message.priority(), message.headers()));
        }

        Set<UUID> running = runningReplays(redis.run(Script.ADD, keys, arguments), keys);
        for (Delivery delivery : batch) {
            delivery.complete(
                    running.contains(delivery.message().id())
                            ? Outcome.retry("The replay is held back, because the job is running now")
                            : Outcome.delivered());
        }
    }

    /** As add.lua takes them. */
    private String options(int ourPriority, Map<String, String> headers) {
        int priority = settings.priority(ourPriority);
        return priority + "," + settings.json(priority, headers).substring(1);
    }

    private static Set<UUID> runningReplays(Reply known, QueueKeys keys) {
        var running = new HashSet<UUID>();
        for (int i = 0; i < known.size(); i += 2) {
            if (known.number(i + 1) == 1) {
                running.add(UUID.fromString(known.text(i)));
            }
        }
        if (known.size() > 0) {
            LOG.info("Suppressed {} duplicate jobs in {}, the first being {}", known.size() / 2, keys, known.text(0));
        }
        return running;
    }

    @Override
    public Capacity capacity() {
        return capacity;
    }

    @Override
    public void probe(String queue) {
        redis.check(names.keys(queue));
    }

    @Override
    public Optional<Downstream> downstream(String queue) {
        return Optional.of(new QueueView(redis, () -> names.keys(queue)));
    }

    @Override
    public void close() {
        redis.close();
    }
}
