package dev.afterword.destinations;

import dev.afterword.kafka.Kafka;
import dev.afterword.test.DestinationContract;
import java.util.Map;
import org.junit.jupiter.api.Nested;

/** The built-in destinations pass the contract that is published for other people's. */
class DestinationContractTest {
    @Nested
    class ToWebhook extends DestinationContract {
        @Override
        protected DestinationContract.Target openTarget(String queue) throws Exception {
            return new WebhookTarget();
        }
    }

    @Nested
    class ToBullMq extends DestinationContract {
        @Override
        protected DestinationContract.Target openTarget(String queue) throws Exception {
            return new BullMqTarget(queue);
        }
    }

    @Nested
    class ToKafka extends DestinationContract {
        @Override
        protected DestinationContract.Target openTarget(String queue) throws Exception {
            return new KafkaTarget(queue, Map.of()) {
                @Override
                public Kafka destination() {
                    return super.destination()
                            .property("request.timeout.ms", "3000")
                            .property("delivery.timeout.ms", "4000")
                            .property("max.block.ms", "3000");
                }
            };
        }
    }

    @Nested
    class ToRabbitMq extends DestinationContract {
        @Override
        protected DestinationContract.Target openTarget(String queue) throws Exception {
            return new RabbitTarget(queue);
        }
    }
}
