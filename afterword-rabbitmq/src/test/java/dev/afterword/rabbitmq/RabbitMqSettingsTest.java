package dev.afterword.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Delivery is tested against a broker in integration-tests. */
class RabbitMqSettingsTest {
    private final RabbitMq rabbit = RabbitMq.at("AMQP://me:hidden@message_broker/shop");

    @ParameterizedTest
    @CsvSource({
        "http://me:hidden@rabbit,must start with amqp:// or amqps://",
        "amqp://me:hidden#1@rabbit,percent-encode",
        "amqp://me:hidden@rabbit/a/b,one virtual host",
        "amqp://me:hidden@rabbit?verify=none,no settings"
    })
    void aBadUrlIsRefusedAndNotRepeated(String url, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RabbitMq.at(url))
                .withMessageContaining(cause)
                .withMessageNotContaining("hidden");
    }

    @Test
    void settingsThatCannotWorkAreRefusedAtOnce() {
        assertThatThrownBy(() -> rabbit.routingKey("é".repeat(128))).hasMessageContaining("255 bytes");
        assertThatThrownBy(() -> rabbit.tls(SSLContext.getDefault())).hasMessageContaining("amqps://");
    }

    @Test
    void itShowsNoPassword() {
        assertThat(rabbit.exchange("orders")).hasToString("RabbitMQ at amqp://message_broker:5672, exchange orders");
    }
}
