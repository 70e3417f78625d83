package dev.afterword.bench.workloads;

import static dev.afterword.bench.harness.Target.AFTERWORD;
import static dev.afterword.bench.harness.Target.atLeast;
import static dev.afterword.bench.methods.Drain.RATE;

import dev.afterword.bench.contenders.BareClient;
import dev.afterword.bench.contenders.Broker;
import dev.afterword.bench.contenders.KafkaTopic;
import dev.afterword.bench.contenders.RabbitQueue;
import dev.afterword.bench.contenders.SqsQueue;
import dev.afterword.bench.harness.Arrivals;
import dev.afterword.bench.harness.Contender;
import dev.afterword.bench.harness.Run;
import dev.afterword.bench.harness.Workload;
import dev.afterword.bench.methods.Drain;
import java.util.List;
import java.util.Map;

/** A backlog sent to a broker, until the last acknowledgement. */
final class Brokers {
    private static final int KAFKA_BACKLOG = 400_000;
    private static final int DEBEZIUM_BACKLOG = 75_000;
    private static final int SQS_BACKLOG = 15_000;
    private static final int RABBIT_BACKLOG = 25_000;

    private Brokers() {}

    private interface Sending<B extends Broker> {
        Contender to(B broker) throws Exception;
    }

    static List<Workload> all() {
        return List.of(
                Workload.of("kafka", "PostgreSQL to Kafka")
                        .quickBeside("bare-client-defaults")
                        .trial(AFTERWORD, run -> drain(run, new KafkaTopic(), KAFKA_BACKLOG, to -> to.afterword(run)))
                        .trial(
                                "debezium",
                                run -> drain(run, new KafkaTopic(), DEBEZIUM_BACKLOG, to -> to.debezium(run)))
                        .trial("bare-client", run -> drain(run, new KafkaTopic(), KAFKA_BACKLOG, Brokers::bare))
                        .trial(
                                "bare-client-defaults",
                                run -> drain(
                                        run,
                                        new KafkaTopic(),
                                        KAFKA_BACKLOG,
                                        to -> new BareClient(to.client(Map.of()))))
                        .target(atLeast(0.7, RATE).times("bare-client"))
                        .target(atLeast(0.7, RATE).times("bare-client-defaults"))
                        .target(atLeast(2, RATE).times("debezium")),
                Workload.of("sqs", "PostgreSQL to ElasticMQ, which stands in for SQS")
                        .trial(AFTERWORD, run -> drain(run, new SqsQueue(), SQS_BACKLOG, to -> to.afterword(run)))
                        .trial("bare-client", run -> drain(run, new SqsQueue(), SQS_BACKLOG, Brokers::bare))
                        .target(atLeast(0.7, RATE).times("bare-client")),
                Workload.of("rabbitmq", "PostgreSQL to RabbitMQ")
                        .trial(AFTERWORD, run -> drain(run, new RabbitQueue(), RABBIT_BACKLOG, to -> to.afterword(run)))
                        .trial("bare-client", run -> drain(run, new RabbitQueue(), RABBIT_BACKLOG, Brokers::bare))
                        .target(atLeast(0.7, RATE).times("bare-client")));
    }

    private static Contender bare(Broker broker) throws Exception {
        return new BareClient(broker.client());
    }

    private static <B extends Broker> void drain(Run run, B broker, int backlog, Sending<B> sending) throws Exception {
        try {
            int total = Drain.measureSlowToWarm(run, sending.to(broker), backlog);
            broker.readBack(new Arrivals(), total);
        } finally {
            broker.stop();
        }
    }
}
