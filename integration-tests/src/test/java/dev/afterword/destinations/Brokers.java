package dev.afterword.destinations;

import dev.afterword.brokers.KafkaBroker;
import dev.afterword.brokers.RabbitBroker;
import dev.afterword.testsupport.Tools;
import java.util.concurrent.FutureTask;

/** The brokers that all tests of this JVM share. Each starts when it is first needed. */
final class Brokers {
    static final int RABBIT_MESSAGE_BYTES = 1 << 20;

    private static KafkaBroker kafka;
    private static RabbitBroker rabbit;

    private Brokers() {}

    static synchronized KafkaBroker kafka() throws Exception {
        if (kafka == null) {
            kafka = closedAtExit(KafkaBroker.start());
        }
        kafka.resume();
        return kafka;
    }

    static synchronized RabbitBroker rabbit() throws Exception {
        if (rabbit == null) {
            rabbit = closedAtExit(
                    RabbitBroker.start(Tools.require("rabbitmq-server"), "max_message_size = " + RABBIT_MESSAGE_BYTES));
        }
        rabbit.resume();
        return rabbit;
    }

    private static <T extends AutoCloseable> T closedAtExit(T broker) {
        Runtime.getRuntime().addShutdownHook(new Thread(new FutureTask<>(() -> {
            broker.close();
            return null;
        })));
        return broker;
    }
}
