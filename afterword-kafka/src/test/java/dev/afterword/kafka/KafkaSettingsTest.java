package dev.afterword.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.afterword.AfterwordException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Delivery is tested against a broker in integration-tests. Nothing here gets as far as connecting. */
class KafkaSettingsTest {
    private final Kafka kafka = Kafka.at(" 127.0.0.1:1 , [::1]:1\r\n");

    @ParameterizedTest
    @CsvSource({
        "acks,1,must be all",
        "enable.idempotence,false,must be true",
        "partitioner.ignore.keys,TRUE,must be false",
        "transactional.id,x,Afterword's to set",
        "linger.ms,soon,Not a number",
        "compression.type,zip,must be one of"
    })
    void aPropertyThatIsWrongOrUnsafeIsRefusedAtOnce(String name, String value, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> kafka.property(name, value))
                .withMessageContainingAll(name, cause);
    }

    @ParameterizedTest
    @CsvSource({"retries,0", "max.in.flight.requests.per.connection,6"})
    void aPropertyThatWouldTurnIdempotenceOffStopsTheStart(String name, String value) {
        assertThatThrownBy(kafka.property(name, value)::open)
                .isInstanceOf(AfterwordException.class)
                .hasMessageContainingAll(name, "idempotent");
    }

    @Test
    void aMalformedLoginIsNotRepeated() {
        Kafka login = kafka.property("security.protocol", "SASL_PLAINTEXT")
                .property("sasl.jaas.config", "Login required password=my hidden;");

        assertThatThrownBy(login::open)
                .hasMessageContaining("sasl.jaas.config")
                .hasMessageNotContaining("hidden")
                .hasNoCause();
        assertThat(login.topic("orders")).hasToString("Kafka at 127.0.0.1:1,[::1]:1, topic orders");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ",", "kafka", "kafka:9092;other:9092", "me:secret@kafka:9092"})
    void serversNeedAHostAndAPort(String servers) {
        assertThatIllegalArgumentException().isThrownBy(() -> Kafka.at(servers)).withMessageContaining("host:port");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "..", "orders/paid", "my orders"})
    void aTopicThatKafkaWouldRefuseIsRefusedAtOnce(String topic) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> kafka.topic(topic))
                .withMessageContaining("topic");
    }
}
