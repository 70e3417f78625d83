package dev.afterword.bullmq;

import dev.afterword.AfterwordException;
import dev.afterword.Message;
import dev.afterword.Outcome;
import dev.afterword.destination.Capacity;
import dev.afterword.destination.Delivery;
import dev.afterword.destination.Downstream;
import dev.afterword.destination.MessageHeaders;
import dev.afterword.destination.Sender;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The sender of a {@link BullMq} destination. It adds a job for each message, with one script call for a batch. */
final class Dispatcher implements Sender {
    private static final Logger LOG = LoggerFactory.getLogger(BullMq.class);
    private static final int BATCH = 500;
    /** Enough calls at once that Redis has the next batch before it ends one. */
    private static final int THREADS = 3;
    /** The timeouts that one send may run into: a sentinel, the server, the handshake and the script. */
    private static final int STEPS = 6;

    private final Redis redis;
    private final Address address;
    private final Names names;
    private final JobSettings settings;
    private final Capacity capacity;
    private final String usualOptions;

    private Dispatcher(Server server, Names names, JobSettings settings) {
        redis = new Redis(server, "afterword");
        address = server.address();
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
            Map<String, List<Delivery>> byJobName = batch.stream()
                    .filter(Dispatcher::admit)
                    .collect(Collectors.groupingBy(
                            delivery -> names.jobName(delivery.message()), LinkedHashMap::new, Collectors.toList()));
            byJobName.forEach((jobName, jobs) -> {
                for (int from = 0; from < jobs.size(); from += Script.MOST_JOBS) {
                    add(keys, jobName, jobs.subList(from, Math.min(from + Script.MOST_JOBS, jobs.size())));
                }
            });
        } catch (AfterwordException e) {
            // Nothing that Redis can answer is one message's fault: it is down, full, read-only or set up wrongly.
            batch.forEach(delivery -> delivery.complete(Outcome.unreachable(String.valueOf(e.getMessage()))));
        }
    }

    // A Node worker can neither run nor fail a job whose data is not JSON. A payload that is marked as JSON was
    // checked when it was staged, unless it is a captured null.
    private static boolean admit(Delivery delivery) {
        Message<byte[]> message = delivery.message();
        if ((message.contentType().equals(Message.JSON) && message.payload().length > 0)
                || JobOptions.isJson(message.payload())) {
            return true;
        }
        delivery.complete(Outcome.rejected("A BullMQ job's data must be JSON, but this is " + message.contentType()));
        return false;
    }

    private void add(QueueKeys keys, String jobName, List<Delivery> batch) {
        List<Message<byte[]>> replays =
                batch.stream().map(Delivery::message).filter(Message::replayed).toList();
        var arguments = new Arguments().add(jobName).add(usualOptions).add(replays.size());
        replays.forEach(message -> arguments.add(Names.jobId(message)));
        for (Delivery delivery : batch) {
            Message<byte[]> message = delivery.message();
            Map<String, String> headers = MessageHeaders.of(message);
            boolean usual = message.priority() == 0 && headers.isEmpty();
            arguments
                    .add(Names.jobId(message))
                    .add(message.payload())
                    .add(usual ? "" : options(message.priority(), headers));
        }

        Set<String> running = runningReplays(redis.run(Script.ADD, keys, arguments), keys);
        for (Delivery delivery : batch) {
            delivery.complete(
                    !running.isEmpty() && running.contains(Names.jobId(delivery.message()))
                            ? Outcome.retry("The replay is held back, because the job is running now")
                            : Outcome.delivered());
        }
    }

    /** A job's priority and options, in the form that add.lua takes. */
    private String options(int ourPriority, Map<String, String> headers) {
        int priority = settings.priority(ourPriority);
        return priority + "," + settings.json(priority, headers).substring(1);
    }

    private static Set<String> runningReplays(Reply known, QueueKeys keys) {
        var running = new HashSet<String>();
        for (int i = 0; i < known.size(); i += 2) {
            if (known.number(i + 1) == 1) {
                running.add(known.text(i));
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
        // A name that BullMQ refuses can have no jobs. Its messages are dead letters, which say why.
        return names.allows(queue) ? Optional.of(new QueueView(redis, address, names.keys(queue))) : Optional.empty();
    }

    @Override
    public void close() {
        redis.close();
    }
}
